// The browser's end of channel.py. All components of a tab share one socket.

import { Unpacker } from "../../figures/player/wire.js";

const RETRY_MILLISECONDS = 1500;
const NEWLINE = 10;

export class Channel {
  /** @type {Map<string, {unpacker: Unpacker, value?: unknown}>} */
  topics = new Map();
  /** @type {Map<string, (value: never) => void>} */
  listeners = new Map();

  /** @param {string} token */
  static of(token) {
    if (window.mlvizChannel?.token === token) return window.mlvizChannel;
    window.mlvizChannel?.socket.close();
    window.mlvizChannel = new Channel(token);
    return window.mlvizChannel;
  }

  /** @param {string} token */
  constructor(token) {
    this.token = token;
    this.socket = this.connect();
  }

  /** @returns {WebSocket} */
  connect() {
    const socket = new WebSocket(new URL(`_channel/${this.token}`, location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.receive(data);
    socket.onclose = () =>
      setTimeout(() => window.mlvizChannel?.socket === socket && this.reconnect(), RETRY_MILLISECONDS);
    return socket;
  }

  /** The server then sends every topic again. A socket that was cut may not have noticed yet. */
  reconnect() {
    this.socket.onmessage = null;
    this.socket.close();
    this.socket = this.connect();
  }

  /** @param {ArrayBuffer} message */
  receive(message) {
    const end = new Uint8Array(message).indexOf(NEWLINE);
    const name = new TextDecoder().decode(message.slice(0, end));
    const unpacker = this.topics.get(name)?.unpacker ?? new Unpacker();
    const value = unpacker.unpack(message, end + 1);
    this.topics.set(name, { unpacker, value });
    this.listeners.get(name)?.(/** @type {never} */ (value));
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
