// Plays a scene that the page itself carries.

import { part } from "./dom.js";
import { Player } from "./player.js";
import { Unpacker } from "./wire.js";

const carried = Uint8Array.from(atob(part(document, "#scene").textContent ?? ""), (letter) => letter.charCodeAt(0));
const offlineRoot = part(document, ".player");
const opening = new Unpacker().unpack(carried.buffer);
Object.assign(offlineRoot, { player: new Player(offlineRoot, opening.scene, opening.view ?? undefined) });
