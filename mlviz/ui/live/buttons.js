// The browser's end of buttons.py. It takes each press before Streamlit does, and sends it as an action.

import { Outbox } from "./actions.js";
import { onReconnect } from "./internals.js";

const KEY = /st-key-(press_\w+)/;

/** @param {Event} event @param {Element | null | undefined} button */
function take(event, button) {
  const key = button?.closest("[class*=st-key-press_]")?.className.match(KEY)?.[1];
  const outbox = window.mlvizOutboxes?.buttons_pressed;
  if (!(key && outbox?.mount.parentElement.isConnected)) return;
  event.stopPropagation();
  button?.setAttribute("aria-busy", "true"); // a callback runs before the page, and so without its progress bar
  const press = { key, label: button?.querySelector("p")?.textContent ?? "" };
  if (!outbox.waiting.some((each) => JSON.stringify(each) === JSON.stringify(press))) outbox.send(press);
}

/** The server may have done a press, and opened a page or a dialog that never arrived. */
function repeat() {
  const outbox = window.mlvizOutboxes?.buttons_pressed;
  const last = outbox?.actions.at(-1);
  if (last) outbox?.send({ .../** @type {object} */ (last.value), isRepeat: true });
}

/** @param {Mount<any>} mount */
export default function (mount) {
  if (!window.mlvizOutboxes?.buttons_pressed) {
    addEventListener("click", (event) => take(event, /** @type {Element} */ (event.target).closest("button")), true);
    onReconnect(repeat);
  }
  if (Outbox.of(mount).isWaiting) return;
  for (const button of document.querySelectorAll("[class*=st-key-press_] [aria-busy]")) button.ariaBusy = null;
}
