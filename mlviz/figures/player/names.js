// Names the best-linked nodes in sight. A name is written whole and clear of the others, or not at all.

import { NEAR_RADIUS, TITLE_HEIGHT } from "./viewport.js";
/** @import { Viewport } from "./viewport.js" */

const LINE_HEIGHT = 14;
const LETTERS_PER_LINE = 24;
const MOST_TRIES = 700;
/** From afar, one name for this many square pixels. */
const ROOM_PER_FAR_NAME = 18_000;
/** The controls that float over the picture's lower edge. */
export const FOOTER_HEIGHT = 32;
const CELL = 3;
export const NAME = 1;
export const NODE = 2;

/**
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} x @param {number} y
 * @param {string} font @param {string} color @param {string | null} halo @param {CanvasTextAlign} textAlign
 */
export function write(context, text, x, y, font, color, halo = null, textAlign = "center") {
  Object.assign(context, { font, textAlign, textBaseline: "middle", lineJoin: "round", fillStyle: color });
  if (halo) {
    Object.assign(context, { strokeStyle: halo, lineWidth: 3 });
    context.strokeText(text, x, y);
  }
  context.fillText(text, x, y);
}

/** @typedef {{left: number, top: number, width: number, height: number, region?: Region}} Box */

/** What each small cell of a panel is taken by. */
export class Occupancy {
  /** @param {Viewport} viewport */
  constructor({ width, height }) {
    this.columns = Math.ceil(width / CELL);
    this.rows = Math.ceil(height / CELL);
    this.cells = new Uint8Array(this.columns * this.rows);
  }

  /** Marks a box's cells with `kind`, and returns what they held. @param {Box} box @param {number} kind */
  visit({ left, top, width, height }, kind = 0) {
    const [first, end] = [Math.max(0, Math.floor(left / CELL)), Math.min(this.columns, (left + width) / CELL)];
    let held = 0;
    for (let row = Math.max(0, Math.floor(top / CELL)); row < Math.min(this.rows, (top + height) / CELL); row++) {
      for (let column = first; column < end; column++) {
        held |= this.cells[row * this.columns + column];
        this.cells[row * this.columns + column] |= kind;
      }
    }
    return held;
  }
}

/** @param {string} name */
function wrapped(name) {
  return name.match(new RegExp(`\\S.{0,${LETTERS_PER_LINE - 1}}(?=\\s|$)|\\S{1,${LETTERS_PER_LINE}}`, "gu")) ?? [];
}

/** The places worth naming, best first. @param {Viewport} viewport @param {Uint8Array | null} among */
function* candidates(viewport, among) {
  let tries = 0;
  for (const place of viewport.network.atlas.ranking) {
    if ((among && !among[place]) || !viewport.shows(place)) continue;
    if (++tries > MOST_TRIES) return;
    yield place;
  }
}

/** A plate under a name keeps it readable on any crowd of nodes. @param {CanvasRenderingContext2D} context @param {Box} box @param {string} fillStyle */
export function paintPlate(context, { left, top, width, height }, fillStyle) {
  context.beginPath();
  context.roundRect(left - 3, top, width + 6, height, 5);
  Object.assign(context, { fillStyle, globalAlpha: 0.86 }).fill();
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {{picked: number, among: Uint8Array | null, namesAll: boolean, plates: Box[], regionBoxes: Box[]}} choice
 * The names of clusters (`plates`) and of regions are written already.
 * @returns The boxes that were written in.
 */
export function paintNames(context, viewport, surface, { picked, among, namesAll, plates, regionBoxes }) {
  const { network, radius } = viewport;
  const taken = new Occupancy(viewport);
  for (const plate of [...plates, ...regionBoxes]) taken.visit(plate, NAME);
  const isNear = radius >= NEAR_RADIUS;
  const inSight = [...candidates(viewport, among)];
  const isFew = among !== null && inSight.length < 200;
  for (const place of isNear || isFew ? inSight : []) {
    const reach = 0.8 * viewport.radiusOf(place);
    const [left, top] = [viewport.x(place) - reach, viewport.y(place) - reach];
    taken.visit({ left, top, width: 2 * reach, height: 2 * reach }, NODE);
  }
  // From afar, a map has the names of its regions, and those of its nodes only if few are selected.
  const isWanted = namesAll || radius >= 17 || (network.hasWordyNames && (isNear || isFew || !regionBoxes.length));
  const others = isWanted ? inSight : [];
  const isSparse = isNear || namesAll || isFew;
  // Names must leave the clusters' links in sight.
  const roomPerName = plates.length ? 3 * ROOM_PER_FAR_NAME : ROOM_PER_FAR_NAME;
  const most = isSparse ? Infinity : (viewport.width * viewport.height) / roomPerName;
  const padding = isSparse ? 2 : 12;
  /** @type {Box[]} */
  const written = [];

  for (const place of new Set(picked >= 0 && viewport.shows(picked) ? [picked, ...others] : others)) {
    if (written.length >= most) break;
    const isPicked = place === picked;
    const font = `${isPicked ? "700 13" : "400 12"}px ${surface.font}`;
    const lines = wrapped(network.atlas.names[place] ?? "");
    if (context.font !== font) context.font = font;
    const width = Math.max(0, ...lines.map((line) => context.measureText(line).width));
    const height = LINE_HEIGHT * lines.length;
    const [x, y, gap] = [viewport.x(place), viewport.y(place), viewport.radiusOf(place) + (isPicked ? 9 : 3)];
    const centered = Math.max(2, Math.min(x - width / 2, viewport.width - width - 2));
    const inside = [
      { left: centered, top: y + gap, width, height },
      { left: x + gap, top: y - height / 2, width, height },
      { left: x - gap - width, top: y - height / 2, width, height },
      { left: centered, top: y - gap - height, width, height },
    ].filter(
      ({ left, top }) =>
        left >= 2 &&
        left + width <= viewport.width - 2 &&
        top >= TITLE_HEIGHT &&
        top + height <= viewport.height - FOOTER_HEIGHT,
    );
    const box =
      inside.find((each) => !taken.visit(each)) ??
      (isPicked || namesAll ? inside.find((each) => !(taken.visit(each) & NAME)) : undefined);
    if (!box) continue;
    written.push(box);
    taken.visit(
      { left: box.left - padding, top: box.top - padding / 2, width: width + 2 * padding, height: height + padding },
      NAME,
    );
    if (isPicked) taken.visit({ left: x - gap, top: y - gap, width: 2 * gap, height: 2 * gap }, NAME);
    if (!namesAll) paintPlate(context, box, surface.paper);
    const halo = namesAll ? surface.paper : null;
    lines.forEach((line, row) => {
      write(context, line, box.left + width / 2, box.top + LINE_HEIGHT * (row + 0.5), font, surface.ink, halo);
    });
  }
  return [...regionBoxes, ...written];
}
