// Shows HTML from the channel that has a version for each step, and follows a player through them.

import { Channel } from "../live/channel.js";
import { listenWhileShown } from "./lifetime.js";

/** @param {Mount<{token: string, key: string, player: string}>} mount */
export default function ({ data, parentElement }) {
  const root = /** @type {HTMLElement & {follow?: () => void}} */ (parentElement.querySelector(".stepped"));
  const channel = Channel.of(data.token);
  /** @type {string[]} */
  let versions = [];
  let shown = "";
  if (!root.follow) listenWhileShown(root, "mlviz:step", () => root.follow?.());
  root.follow = () => {
    const wanted = versions[Math.min(channel.steps.get(data.player) ?? Infinity, versions.length - 1)] ?? shown;
    // The server has escaped whatever comes from the data.
    if (wanted !== shown) root.innerHTML = shown = wanted;
  };
  channel.listen(data.key, (/** @type {string[]} */ value) => {
    versions = value;
    root.follow?.();
  });
}
