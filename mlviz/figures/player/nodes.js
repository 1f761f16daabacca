// Paints the nodes: as pies while few are in sight, and as points otherwise.

import { FOCUS_COLOR, frameAt, OTHER, scoreFor, scoresAt, VERDICTS } from "./frames.js";
import { write } from "./names.js";
/** @import { Viewport } from "./viewport.js" */

export const MOST_PIES = 2500;
const TAU = 2 * Math.PI;

/**
 * @typedef {object} Coloring
 * @property {Scene} scene
 * @property {View} view
 * @property {number} time
 * @property {Uint8Array | null} among The nodes to single out.
 *
 * @typedef {object} Pie
 * @property {[string, number][]} slices Colors and shares.
 * @property {number} fullness
 * @property {{mark: string, color: string | null} | null} [emblem]
 * @property {boolean} [isMixed]
 */

/** @param {string} color */
function channelsOf(color) {
  return [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
}

/** @param {string} color */
export function inkOn(color) {
  // WCAG's relative luminance. At 0.179, black and white contrast with it equally.
  const [red, green, blue] = channelsOf(color).map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/** @param {Scene} scene @param {number} focus */
function focusColor(scene, focus) {
  return scene.entries.find(({ index }) => index === focus)?.color ?? FOCUS_COLOR;
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Coloring} coloring */
export function paintNodes(context, viewport, surface, coloring) {
  const { among } = coloring;
  const visible = viewport.visible();
  const shown = among ? visible.filter((place) => among[place]) : visible;
  const arePies = shown.length <= MOST_PIES;
  if (among || !arePies) {
    const dots = new Dots(context, viewport, surface.density);
    const faded = packed(OTHER, 0.3);
    if (among) dots.paint(visible, Math.min(viewport.radius, 2), () => faded);
    if (!arePies) dots.paint(shown, viewport.radius, dotColors(viewport.panel, coloring), coloring.scene.known);
    context.putImageData(dots.image, 0, 0);
  }
  if (!arePies) return;
  const { degrees } = viewport.network;
  const pieOf = pies(viewport.panel, coloring);
  const picked = viewport.network.placeOf(coloring.view.node);
  const height = (/** @type {number} */ place) => (place === picked ? 2 ** 31 : degrees[place]);
  for (const place of shown.sort((a, b) => height(a) - height(b))) {
    paintPie(context, viewport, surface, coloring, place, pieOf(place));
  }
}

/** A color as one pixel of an image. @param {string} color @param {number} opacity */
function packed(color, opacity = 1) {
  return new Uint32Array(Uint8Array.of(...channelsOf(color), 255 * opacity).buffer)[0];
}

/** A point has the color of its largest slice. @param {Panel} panel @param {Coloring} coloring @returns {(place: number) => number} */
function dotColors(panel, { scene, view: { judge, focus }, time }) {
  const [frame, blank] = [frameAt(panel, time), packed(OTHER, 0.35)];
  if (!frame) return () => blank;
  const { verdicts, entries, totals } = frame;
  if (judge && verdicts) {
    const colors = VERDICTS.map((verdict) => (verdict ? packed(verdict.color) : blank));
    return (place) => colors[verdicts[place]];
  }
  if (focus !== null) {
    const color = focusColor(scene, focus);
    const shades = Array.from({ length: 11 }, (_, level) => (level ? packed(color, level / 10) : packed(OTHER, 0.2)));
    return (place) => shades[Math.round(10 * scoreFor(frame, place, focus))];
  }
  const colors = new Uint32Array(2 ** 16).fill(packed(OTHER));
  for (const { index, color } of scene.entries) if (color) colors[index] = packed(color);
  const width = entries.length / totals.length;
  return (place) => (totals[place] > 0 ? colors[entries[place * width]] : blank);
}

/** Points written straight into an image, which is a hundred times as fast as drawing shapes. */
class Dots {
  /** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {number} density */
  constructor(context, viewport, density) {
    this.image = context.createImageData(context.canvas.width, context.canvas.height);
    this.viewport = viewport;
    this.density = density;
  }

  /** @param {Int32Array} places @param {number} radius @param {(place: number) => number} colorOf @param {Uint8Array | null} known */
  paint(places, radius, colorOf, known = null) {
    const { viewport, density } = this;
    const { width, height, data } = this.image;
    const pixels = new Uint32Array(data.buffer);
    const size = Math.max(1, Math.round(2 * radius * density));
    const cells = Array.from({ length: size * size }, (_, cell) => [cell % size, Math.floor(cell / size)]);
    const inDisc = cells.filter(([x, y]) => Math.hypot(x + 0.5 - size / 2, y + 0.5 - size / 2) <= size / 2);
    const [square, disc] = [cells, inDisc].map((shape) => Int32Array.from(shape, ([x, y]) => y * width + x));
    for (let index = 0; index < places.length; index++) {
      const place = places[index];
      const left = Math.round(viewport.x(place) * density - size / 2);
      const top = Math.round(viewport.y(place) * density - size / 2);
      if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
      const color = colorOf(place);
      const shape = known?.[place] ? square : disc;
      for (let cell = 0; cell < shape.length; cell++) pixels[top * width + left + shape[cell]] = color;
    }
  }
}

/** @param {Panel} panel @param {Coloring} coloring @returns {(place: number) => Pie} */
function pies(panel, { scene, view: { judge, focus }, time }) {
  const verdicts = judge && frameAt(panel, time)?.verdicts;
  const colored = new Map(
    scene.entries.flatMap((entry, rank) => (entry.color ? [[entry.index, { ...entry, rank }]] : [])),
  );
  const colorInFocus = focus === null ? OTHER : focusColor(scene, focus);
  return (place) => {
    if (verdicts) {
      const emblem = VERDICTS[verdicts[place]];
      return emblem ? { slices: [[emblem.color, 1]], fullness: 1, emblem } : { slices: [], fullness: 0 };
    }
    const { scores, total } = scoresAt(panel, time, place);
    if (!(total > 0)) return { slices: [], fullness: 0 };
    if (focus !== null) return { slices: [[colorInFocus, Math.min(1, scores.get(focus) ?? 0)]], fullness: 1 };
    const [best, second] = [...scores].sort((a, b) => b[1] - a[1]);
    const own = [...scores.keys()].flatMap((index) => colored.get(index) ?? []).sort((a, b) => a.rank - b.rank);
    /** @type {[string, number][]} */
    const slices = own.map(({ index, color }) => [color ?? OTHER, (scores.get(index) ?? 0) / total]);
    const rest = 1 - slices.reduce((sum, [, share]) => sum + share, 0);
    if (rest > 0.02) slices.push([OTHER, rest]);
    const emblem = best && best[1] !== second?.[1] ? colored.get(best[0]) : null;
    return { slices, fullness: Math.min(1, total), emblem, isMixed: !best || best[1] < 0.6 * total };
  };
}

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {Coloring} coloring @param {number} place @param {Pie} pie
 */
function paintPie(context, viewport, surface, { scene, view }, place, { slices, fullness, emblem, isMixed }) {
  const [x, y, isKnown] = [viewport.x(place), viewport.y(place), scene.known?.[place]];
  const { isSmall } = viewport.network;
  const shrunk = isKnown ? 0.92 : fullness || isSmall ? 0.62 + 0.38 * Math.sqrt(fullness) : 0.5;
  const radius = viewport.radiusOf(place) * shrunk;
  const trace = () => {
    context.beginPath();
    if (isKnown) context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else context.arc(x, y, radius, 0, TAU);
  };
  // The largest slice is the ground for the others, so that a node of one color costs one shape.
  const isWhole = view.focus === null && slices.length > 0;
  const ground = isWhole ? slices.reduce((a, b) => (b[1] > a[1] ? b : a)) : null;
  trace();
  context.fillStyle = ground?.[0] ?? surface.paper;
  context.fill();
  const isClipped = isKnown && slices.length > Number(isWhole);
  if (isClipped) {
    context.save();
    context.clip();
  }
  let angle = -TAU / 4;
  for (const slice of slices) {
    const [color, share] = slice;
    if (slice !== ground && share * radius > 0.08) {
      context.beginPath();
      if (share < 0.996) context.moveTo(x, y);
      context.arc(x, y, isKnown ? 1.5 * radius : radius, angle, angle + share * TAU);
      context.fillStyle = color;
      context.fill();
    }
    angle += share * TAU;
  }
  if (isClipped) context.restore();

  if (isKnown || !isWhole) {
    trace();
    context.strokeStyle = surface.ink;
    context.globalAlpha = isKnown ? 1 : 0.45;
    context.lineWidth = isKnown && radius > 6 ? 2 : 1;
    context.stroke();
    context.globalAlpha = 1;
  }
  // A mark would hide the slices of a small, mixed pie, and a cluster's number would pass for the node's name.
  if (emblem?.color && radius >= (view.judge ? 4 : isMixed ? 13 : 7.5) && !(isSmall && scene.noun === "cluster")) {
    const size = Math.min(14, radius * (view.judge ? 1.5 : isMixed || emblem.mark.length > 2 ? 0.75 : 1));
    const halo = slices.length > 1 ? emblem.color : null;
    write(context, emblem.mark, x, y + 0.5, `700 ${Math.round(size)}px ${surface.font}`, inkOn(emblem.color), halo);
  }
}
