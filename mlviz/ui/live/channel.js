// The browser's end of channel.py. All components of a tab share one socket.

import { Unpacker } from "../../figures/player/wire.js";
import { appState } from "./internals.js";

const RETRY_MILLISECONDS = 1500;
const OPENING_MILLISECONDS = 10_000;
/** The close code of a server that was reached, and has been restarted. The page's next run brings a new token. */
const UNKNOWN_TOKEN = 4404;
const FAILURES_TO_TELL = 2;
const NO_CONNECTION =
  "Pictures and live figures cannot be updated, because their connection to the server fails. The page keeps trying. " +
  "If this lasts, ask whoever runs the server to let its proxy pass WebSockets under /_channel/.";

export class Channel {
  /** @type {Map<string, {unpacker: Unpacker, value?: unknown}>} */
  topics = new Map();
  /** @type {Map<string, (value: never) => void>} */
  listeners = new Map();
  /** Of the packet that is arriving. @type {Uint8Array[]} */
  pieces = [];
  /** The numbers of the last question to the server, and of the last that it has answered. */
  asked = 0;
  answered = 0;

  /** @param {string} token */
  static of(token) {
    if (window.mlvizChannel?.token === token) return window.mlvizChannel;
    window.mlvizChannel?.socket.close();
    window.mlvizChannel = new Channel(token, window.mlvizChannel?.failures ?? 0);
    return window.mlvizChannel;
  }

  /** @param {string} token @param {number} failures How many sockets have ended since one had all the news. */
  constructor(token, failures) {
    this.token = token;
    this.failures = failures;
    this.socket = this.connect();
  }

  /** @returns {WebSocket} */
  connect() {
    const socket = new WebSocket(new URL(`_channel/${this.token}`, location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.ask();
    socket.onmessage = ({ data }) => this.receive(data);
    socket.onclose = ({ code }) => {
      const isInUse = () => window.mlvizChannel?.socket === socket;
      // Streamlit has its own notice for a server that is out of reach.
      if (isInUse()) this.countFailures(appState().isConnected && code !== UNKNOWN_TOKEN ? this.failures + 1 : 0);
      setTimeout(() => isInUse() && this.reconnect(), RETRY_MILLISECONDS);
    };
    setTimeout(() => socket.readyState === WebSocket.CONNECTING && socket.close(), OPENING_MILLISECONDS);
    this.pieces = [];
    return socket;
  }

  /** The server then sends every topic again. A socket that was cut may not have noticed yet. */
  reconnect() {
    this.socket.onmessage = null;
    this.socket.close();
    this.socket = this.connect();
  }

  /** The server answers once it has sent all that it has, and all that the moves so far lead to. */
  ask() {
    this.asked += 1;
    this.send({ question: this.asked });
  }

  /** @param {ArrayBuffer | string} message */
  receive(message) {
    if (typeof message !== "string") {
      this.pieces.push(new Uint8Array(message));
      return;
    }
    const { topic, answer } = JSON.parse(message);
    if (topic) {
      this.take(topic, joined(this.pieces.splice(0)));
    } else {
      this.answered = answer;
      this.countFailures(0);
    }
  }

  /** @param {string} name @param {ArrayBuffer} packet */
  take(name, packet) {
    const unpacker = this.topics.get(name)?.unpacker ?? new Unpacker();
    const value = unpacker.unpack(packet);
    this.topics.set(name, { unpacker, value });
    this.listeners.get(name)?.(/** @type {never} */ (value));
  }

  /** Shows or removes the notice that the channel cannot connect. @param {number} failures */
  countFailures(failures) {
    this.failures = failures;
    const notice = document.querySelector(".mlviz-no-channel");
    if (failures < FAILURES_TO_TELL) {
      notice?.remove();
    } else if (!notice) {
      const parts = { className: "mlviz-no-channel", role: "alert", textContent: NO_CONNECTION };
      document.body.append(Object.assign(document.createElement("p"), parts));
    }
  }

  /** Replaces the topic's listener, and gives it the present value. @template Value @param {string} name @param {(value: Value) => void} listener */
  listen(name, listener) {
    this.listeners.set(name, listener);
    const topic = this.topics.get(name);
    if (topic) listener(/** @type {Value} */ (topic.value));
  }

  /** Asks for a preview, and returns whether it could. An action must follow, since this may be lost.
   * @param {object} message */
  send(message) {
    const isOpen = this.socket.readyState === WebSocket.OPEN;
    if (isOpen) this.socket.send(JSON.stringify(message));
    return isOpen;
  }
}

/** @param {Uint8Array[]} pieces */
function joined(pieces) {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let start = 0;
  for (const piece of pieces) {
    whole.set(piece, start);
    start += piece.length;
  }
  return whole.buffer;
}
