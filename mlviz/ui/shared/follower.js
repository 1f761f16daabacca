// A part of the page that follows a player. While it lags it has `data-behind`, and style.css fades it.
// With a topic, it shows the channel's HTML for the player's step. Without, it stands for the container around it.

import { Channel } from "../live/channel.js";
import { listenWhileShown } from "./lifetime.js";

/**
 * @typedef {object} FollowerData
 * @property {string} player
 * @property {string} token
 * @property {string} [topic]
 * @property {Partial<View>} [view] The parts of the view that the container was drawn for.
 * @property {number} [movedAt] The last slider move that it was drawn for.
 */

class Follower {
  /** @type {string[]} */
  versions = [];
  shown = "";
  /** When a slider made a move that is not shown yet, or 0. */
  movedAt = 0;

  /** @param {HTMLElement} root @param {FollowerData} data */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    listenWhileShown(root, "mlviz:step", () => this.update());
    listenWhileShown(root, "mlviz:move", ({ detail }) => {
      this.movedAt = detail.at;
      this.update();
    });
  }

  /** @param {FollowerData} data */
  receive(data) {
    this.data = data;
    if (data.movedAt && data.movedAt >= this.movedAt) this.movedAt = 0;
    if (data.topic)
      Channel.of(data.token).listen(data.topic, (/** @type {string[]} */ versions) => {
        if (versions !== this.versions) Object.assign(this, { versions, movedAt: 0 });
        this.update();
      });
    this.update();
  }

  update() {
    const { root, versions } = this;
    const { view = {}, player: key } = this.data;
    const found = window.mlvizPlayers?.[key];
    const player = found?.root.isConnected ? found : undefined;
    const step = Math.round(player?.timeline.time ?? 0);
    const wanted = (player && step < player.timeline.last ? versions[step] : null) ?? versions.at(-1) ?? "";
    // The server has escaped whatever comes from the data.
    if (wanted !== this.shown) root.innerHTML = this.shown = wanted;
    const differs = player && JSON.stringify({ ...player.view, ...view }) !== JSON.stringify(player.view);
    const isBehind =
      this.movedAt || differs || player?.editor?.sent.length || ("step" in view && player?.timeline.isPlaying);
    root.toggleAttribute("data-behind", Boolean(isBehind));
  }
}

/** @param {Mount<FollowerData>} mount */
export default function ({ data, parentElement }) {
  const root = /** @type {HTMLElement & {follower?: Follower}} */ (parentElement.querySelector(".follower"));
  root.follower ??= new Follower(root, data);
  root.follower.receive(data);
}
