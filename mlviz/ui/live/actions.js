// The browser's end of actions.py: each action is numbered, and sent until the server acknowledges it.

import { appState, onRunEnd } from "./internals.js";

const CHECK_MILLISECONDS = 400;
const RESEND_MILLISECONDS = 20_000;

/** One component's actions. It belongs to the tab, so it outlives a component that Streamlit mounts anew. */
export class Outbox {
  /** @type {{number: number, value: unknown}[]} */
  actions = [];
  /** With a number, it makes an action's id. */
  sender = Math.random().toString(36).slice(2);
  newest = 0;
  timer = 0;
  /** When to send the actions again, if they are still not acknowledged. */
  dueAt = 0;

  /** Call this with every mount. @param {Mount<any>} mount */
  static of(mount) {
    window.mlvizOutboxes ??= {};
    window.mlvizOutboxes[mount.data.actions.key] ??= new Outbox(mount);
    return Object.assign(window.mlvizOutboxes[mount.data.actions.key], { mount });
  }

  /** @param {Mount<{actions: {key: string, done: number}}>} mount */
  constructor(mount) {
    this.mount = mount;
    onRunEnd(() => {
      this.dueAt = 0;
    });
  }

  /** The values of the actions that the mount's data does not include yet, oldest first. */
  get waiting() {
    return this.actions.filter(({ number }) => number > this.mount.data.actions.done).map(({ value }) => value);
  }

  get isWaiting() {
    return this.waiting.length > 0;
  }

  /** @param {unknown} value @param {boolean} replaces Whether it makes the earlier actions needless. */
  send(value, replaces = false) {
    // Numbers come from the clock, so they go on rising in a tab that is reloaded into the same session.
    this.newest = Math.max(this.newest + 1, Date.now());
    this.actions = [...(replaces ? [] : this.actions), { number: this.newest, value: structuredClone(value) }];
    this.transmit();
  }

  transmit() {
    // Streamlit reports only a value that has changed, hence the time.
    const message = { list: this.actions, sender: this.sender, sentAt: performance.now() };
    if (appState().isConnected) this.mount.setStateValue("actions", message);
    this.dueAt = message.sentAt + RESEND_MILLISECONDS;
    clearInterval(this.timer);
    this.timer = setInterval(() => this.check(), CHECK_MILLISECONDS);
  }

  /**
   * A second copy would interrupt a run that is under way, or that a busy server has yet to start. So it waits for a run
   * that ends without the action. Until then, an acknowledged action may also be missing from the address.
   */
  check() {
    if (!appState().isAtRest) return;
    const { parentElement, data } = this.mount;
    this.actions = parentElement.isConnected ? this.actions.filter(({ number }) => number > data.actions.done) : [];
    if (!this.actions.length) clearInterval(this.timer);
    else if (performance.now() > this.dueAt) this.transmit();
  }
}
