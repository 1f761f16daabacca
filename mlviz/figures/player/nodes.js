// Paints the nodes: as pies while few are in sight, and as points otherwise.

import { FOCUS_COLOR, frameAt, OTHER, scoreFor, scoresAt, VERDICTS } from "./frames.js";
import { write } from "./names.js";
/** @import { Viewport } from "./viewport.js" */

export const MOST_PIES = 2500;
/** A vector figure embeds more points than this as an image, so that editors can still open it. */
const MOST_VECTOR_DOTS = 30_000;
const MOST_DOT_RADIUS = 18;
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

/** All nodes in gray, to lie under those that are singled out. @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface */
export function paintFaded(context, viewport, surface) {
  const [radius, color] = [Math.min(viewport.radius, 2.5), packed(OTHER, 0.3)];
  paintDots(context, viewport, surface, viewport.visible(), { radiusOf: () => radius, colorOf: () => color });
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Coloring} coloring */
export function paintNodes(context, viewport, surface, coloring) {
  const { among, scene } = coloring;
  const shown = viewport.visible(among);
  if (shown.length > (scene.map && viewport.mapRadius < 4 ? MOST_PIES / 5 : MOST_PIES)) {
    const totals = scene.map && frameAt(viewport.panel, 0)?.totals;
    /** @param {number} place */
    const radiusOf = (place) => (totals ? viewport.radiusOf(place) * (0.55 + 0.45 * totals[place]) : viewport.radius);
    const colorOf = dotColors(viewport.panel, coloring);
    return paintDots(context, viewport, surface, totals ? blankFirst(shown, totals) : shown, {
      radiusOf,
      colorOf,
      known: scene.known,
    });
  }
  const { degrees } = viewport.network;
  const pieOf = pies(viewport.panel, coloring);
  const picked = viewport.network.placeOf(coloring.view.node);
  const height = (/** @type {number} */ place) =>
    place === picked ? 2 ** 31 : -(scene.map?.sizes?.radii[place] ?? -degrees[place]);
  for (const place of shown.sort((a, b) => height(a) - height(b))) {
    paintPie(context, viewport, surface, coloring, place, pieOf(place));
  }
}

/** Nodes without a value must not hide the others. @param {Int32Array} places @param {Float32Array} totals */
function blankFirst(places, totals) {
  const ordered = new Int32Array(places.length);
  let [first, last] = [0, places.length - 1];
  for (let index = last; index >= 0; index--) ordered[totals[places[index]] > 0 ? last-- : first++] = places[index];
  return ordered;
}

/** A color as one pixel of an image. @param {string} color @param {number} opacity */
export function packed(color, opacity = 1) {
  return new Uint32Array(Uint8Array.of(...channelsOf(color), 255 * opacity).buffer)[0];
}

/** A point has the color of its largest slice. @param {Panel} panel @param {Coloring} coloring @returns {(place: number) => number} */
function dotColors(panel, { scene, view: { judge, focus }, time }) {
  const [frame, blank] = [frameAt(panel, time), packed(OTHER, 0.35)];
  if (!frame) return () => blank;
  const { verdicts, entries, shares, totals } = frame;
  if (judge && verdicts) {
    const colors = VERDICTS.map((verdict) => (verdict ? packed(verdict.color) : blank));
    return (place) => colors[verdicts[place]];
  }
  if (focus !== null) {
    const color = focusColor(scene, focus);
    const shades = Array.from({ length: 11 }, (_, level) => (level ? packed(color, level / 10) : packed(OTHER, 0.2)));
    return (place) => shades[Math.round(10 * scoreFor(frame, place, focus))];
  }
  const other = packed(OTHER, 0.8);
  const colors = new Uint32Array(2 ** 16).fill(other);
  for (const { index, color } of scene.entries) if (color) colors[index] = packed(color, 0.9);
  const width = entries.length / totals.length;
  return (place) => {
    if (!(totals[place] > 0)) return blank;
    // Nodes alternate among equal slices. Always taking the first would hide the rarer labels.
    const first = place * width;
    let ties = 1;
    while (ties < width && shares[first + ties] === shares[first] && colors[entries[first + ties]] !== other) ties++;
    return colors[entries[first + (place % ties)]];
  };
}

/**
 * Points blended straight into an image, which is many times as fast as drawing shapes.
 * @param {CanvasRenderingContext2D} context @param {Pick<Viewport, "x" | "y" | "width" | "height">} viewport
 * @param {Surface} surface @param {Int32Array} places
 * @param {{radiusOf: (place: number) => number, colorOf: (place: number) => number, known?: Uint8Array | null}} look
 */
export function paintDots(context, viewport, { density, isVector }, places, { radiusOf, colorOf, known }) {
  if (isVector && places.length <= MOST_VECTOR_DOTS) {
    for (const place of places) {
      const [red, green, blue, alpha] = new Uint8Array(Uint32Array.of(colorOf(place)).buffer);
      Object.assign(context, { fillStyle: `rgb(${red},${green},${blue})`, globalAlpha: alpha / 255 });
      traceNode(context, viewport.x(place), viewport.y(place), radiusOf(place), known?.[place]);
      context.fill();
    }
    return;
  }
  const [width, height] = [viewport.width, viewport.height].map((size) => Math.max(1, Math.round(size * density)));
  // A margin spares every pixel a test of the edges.
  const margin = Math.ceil(MOST_DOT_RADIUS * density) + 2;
  const image = new ImageData(width + 2 * margin, height + 2 * margin);
  const [pixels, stride] = [new Uint32Array(image.data.buffer), image.width];
  /** @type {Int32Array[]} */
  const stamps = [];
  for (let index = 0; index < places.length; index++) {
    const place = places[index];
    const x = Math.round(4 * (viewport.x(place) * density - 0.5 + margin));
    const y = Math.round(4 * (viewport.y(place) * density - 0.5 + margin));
    const size = Math.round(8 * Math.min(radiusOf(place), MOST_DOT_RADIUS) * density);
    const reach = size / 2 + 4;
    if (x < reach || y < reach || x + reach > 4 * stride || y + reach > 4 * image.height) continue;
    const isSquare = known?.[place] ? 1 : 0;
    const kind = (size << 5) | (isSquare << 4) | ((y & 3) << 2) | (x & 3);
    stamps[kind] ??= stampOf((x & 3) / 4, (y & 3) / 4, size / 8 + 0.5, isSquare, stride);
    blend(pixels, (y >> 2) * stride + (x >> 2), stamps[kind], colorOf(place));
  }
  divideByOpacity(pixels);
  context.putImageData(image, -margin, -margin);
}

/** The pixels that a dot covers: pairs of an offset and a share in 256ths.
 * @param {number} x @param {number} y @param {number} reach @param {number} isSquare @param {number} stride */
function stampOf(x, y, reach, isSquare, stride) {
  const pairs = [];
  for (let row = Math.ceil(y - reach); row < y + reach; row++) {
    for (let column = Math.ceil(x - reach); column < x + reach; column++) {
      const [dx, dy] = [Math.abs(column - x), Math.abs(row - y)];
      const cover = reach - (isSquare ? Math.max(dx, dy) : Math.hypot(dx, dy));
      if (cover > 0.02) pairs.push(row * stride + column, 256 * Math.min(cover, 1));
    }
  }
  return Int32Array.from(pairs);
}

/** The pixels hold colors times opacity, which lets two channels be mixed in one step.
 * @param {Uint32Array} pixels @param {number} at @param {Int32Array} stamp @param {number} color */
function blend(pixels, at, stamp, color) {
  const [opacity, redBlue, greenAlpha] = [(color >>> 24) + 1, color & 0xff00ff, ((color >>> 8) & 0xff) | 0xff0000];
  for (let index = 0; index < stamp.length; index += 2) {
    const part = (opacity * stamp[index + 1]) >> 8;
    const under = pixels[at + stamp[index]];
    const even = Math.imul(redBlue, part) + Math.imul(under & 0xff00ff, 256 - part) + 0x800080;
    const odd = Math.imul(greenAlpha, part) + Math.imul((under >>> 8) & 0xff00ff, 256 - part) + 0x800080;
    pixels[at + stamp[index]] = ((even >>> 8) & 0xff00ff) | (odd & 0xff00ff00);
  }
}

/** @param {Uint32Array} pixels */
function divideByOpacity(pixels) {
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at];
    if (pixel >>> 24 === 0) continue;
    const factor = (0xff00 / (pixel >>> 24)) | 0;
    const redBlue = (Math.imul(pixel & 0xff00ff, factor) >>> 8) & 0xff00ff;
    pixels[at] = (pixel & 0xff000000) | redBlue | ((((pixel >>> 8) & 0xff) * factor) & 0xff00);
  }
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius @param {unknown} isSquare */
function traceNode(context, x, y, radius, isSquare) {
  context.beginPath();
  if (isSquare) context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else context.arc(x, y, radius, 0, TAU);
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
  const shrunk = isKnown ? 0.92 : fullness || isSmall || scene.map ? 0.62 + 0.38 * Math.sqrt(fullness) : 0.5;
  const radius = viewport.radiusOf(place) * shrunk;
  const trace = () => traceNode(context, x, y, radius, isKnown);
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
  } else if (scene.map && radius > 3.5) {
    trace();
    Object.assign(context, { strokeStyle: surface.paper, lineWidth: 1 }).stroke();
  }
  // A mark would hide the slices of a small, mixed pie, and a cluster's number would pass for the node's name.
  if (emblem?.color && radius >= (view.judge ? 4 : isMixed ? 13 : 7.5) && scene.noun !== "cluster") {
    const size = Math.min(14, radius * (view.judge ? 1.5 : isMixed || emblem.mark.length > 2 ? 0.75 : 1));
    const halo = slices.length > 1 ? emblem.color : null;
    write(context, emblem.mark, x, y + 0.5, `700 ${Math.round(size)}px ${surface.font}`, inkOn(emblem.color), halo);
  }
}
