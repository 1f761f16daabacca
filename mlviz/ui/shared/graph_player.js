// Mounts the graph player. Its scene comes through the channel, and its view through Streamlit.

import { Editor } from "../../figures/player/editor.js";
import { Player } from "../../figures/player/player.js";
import { Outbox } from "../live/actions.js";
import { Channel } from "../live/channel.js";
import { listenWhileShown } from "./lifetime.js";

/** @typedef {Mount<{token: string, key: string, view: View, height: string}>} PlayerMount */

/** A picture that waits longer than this for the next one is faded. */
const SLOW_MILLISECONDS = 600;

class Host {
  /** @type {Player | undefined} */
  player;
  /** When a slider made a move that is not drawn yet, or 0. */
  movedAt = 0;
  fadeTimer = 0;

  /** @param {HTMLElement} root @param {PlayerMount} mount */
  constructor(root, mount) {
    this.root = root;
    this.mount = mount;
    listenWhileShown(root, "mlviz:move", (event) => {
      if (!this.player?.scene.previewed?.includes(event.detail.name)) return;
      this.player.stopPlaying();
      this.movedAt = event.detail.at;
      this.fadeSoon();
      if (Channel.of(this.mount.data.token).send(event.detail)) event.preventDefault();
    });
  }

  /** @param {PlayerMount} mount */
  receive(mount) {
    this.mount = mount;
    this.root.style.height = mount.data.height;
    // The page's echo of an earlier choice must not undo a later one.
    if (!Outbox.of(mount).isWaiting) this.player?.adopt(mount.data.view);
    Channel.of(mount.data.token).listen(mount.data.key, (/** @type {Scene} */ scene) => this.show(scene));
  }

  /** @param {Scene} scene */
  show(scene) {
    if (!this.player) this.player = this.start(scene);
    if (this.player.editor?.receive(scene) !== false) this.player.show(scene);
    clearTimeout(this.fadeTimer);
    this.fadeTimer = 0;
    this.root.classList.remove("behind");
    if ((scene.movedAt ?? Infinity) >= this.movedAt) this.movedAt = 0;
    else this.fadeSoon();
  }

  fadeSoon() {
    this.fadeTimer ||= setTimeout(() => this.root.classList.add("behind"), SLOW_MILLISECONDS);
  }

  /** @param {Scene} scene */
  start(scene) {
    const player = new Player(this.root, scene, this.mount.data.view);
    player.onView = (view) => Outbox.of(this.mount).send({ view });
    player.onDrawn = () => {
      if (!this.root.isConnected) return;
      window.mlvizPlayers = { ...window.mlvizPlayers, [this.mount.data.key]: player };
      dispatchEvent(new Event("mlviz:step"));
    };
    if (scene.sketch) {
      player.editor = new Editor(player);
      player.editor.onSketch = (sketch) => Outbox.of(this.mount).send({ sketch });
      listenWhileShown(this.root, "keydown", (event) => player.editor?.onPageKey(event));
    }
    return Object.assign(this.root, { player }).player;
  }
}

/** @param {PlayerMount} mount */
export default function (mount) {
  const root = /** @type {HTMLElement & {hosting?: Host}} */ (mount.parentElement.querySelector(".player"));
  root.hosting ??= new Host(root, mount);
  root.hosting.receive(mount);
}
