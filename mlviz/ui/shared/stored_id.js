// The browser's end of stored_id.py.

import { storage } from "../../figures/player/storage.js";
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
  const store = storage("localStorage");
  if (!/^[0-9a-f]{32}$/.test(store.getItem(NAME) ?? "")) store.setItem(NAME, id);
  return store.getItem(NAME);
}
