// Mounted last on every page. It tells the sliders which of their moves the page now shows, and after a cut it has
// the page run again, which Streamlit does not do for a page at rest.

import { onReconnect } from "../live/internals.js";

/** @param {Mount<number>} mount */
export default function ({ data, setStateValue }) {
  requestAnimationFrame(() => dispatchEvent(new CustomEvent("mlviz:drawn", { detail: data })));
  if (!window.mlvizRerun) {
    onReconnect(() => {
      window.mlvizChannel?.reconnect();
      window.mlvizRerun?.();
    });
  }
  window.mlvizRerun = () => setStateValue("reconnected", Date.now());
}
