// Plays a scene that the page itself carries.

import { part } from "./dom.js";
import { captionOf } from "./figure.js";
import { Player } from "./player.js";
import { Unpacker } from "./wire.js";

const carried = Uint8Array.from(atob(part(document, "#scene").textContent ?? ""), (letter) => letter.charCodeAt(0));
const offlineRoot = part(document, ".player");
const opening = new Unpacker().unpack(carried.buffer);
const offlinePlayer = new Player(offlineRoot, opening.scene, opening.view ?? undefined);
offlinePlayer.onDrawn = () =>
  offlinePlayer.controls.set(part(document, "#caption"), { textContent: captionOf(offlinePlayer) });
Object.assign(offlineRoot, { player: offlinePlayer });
