// The browser's end of stored_id.py.

import { Outbox } from "../live/actions.js";

const NAME = "mlviz_browser";

/** @param {Mount<{id: string}>} mount */
export default function (mount) {
  const outbox = Outbox.of(mount);
  const stored = storedOr(mount.data.id);
  if (stored !== mount.data.id && !outbox.isWaiting) outbox.send(stored, true);
}

/** The id that is stored. If there is none, `id` becomes it. @param {string} id */
function storedOr(id) {
  try {
    if (!/^[0-9a-f]{32}$/.test(localStorage.getItem(NAME) ?? "")) localStorage.setItem(NAME, id);
    return localStorage.getItem(NAME);
  } catch {
    return id; // the browser refuses storage too, so the id lasts as long as the tab's session
  }
}
