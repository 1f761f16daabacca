// Paints what lies under the nodes: land and links.

import { boldLinks, linkEntriesOf } from "./colored_links.js";
import { clamp } from "./dom.js";
import { FOCUS_COLOR, OTHER } from "./frames.js";
/** @import { Viewport } from "./viewport.js" */

/** Past this length in pixels, links would only blacken the picture, so an even sample is drawn. */
const MOST_INK = 1_500_000;
/** A map is about its nodes, and must follow each key at once. */
const MAP_INK_SHARE = 0.15;
const MOST_MAP_LINKS = 4000;
const PROBE_STEP = 97;
/** In a larger network, a link is drawn only if one of its ends is in sight. */
const MOST_LINKS_UNCLIPPED = 20_000;
const MOST_DASHED_LINKS = 1200;
/** The second cue for the links of a few types. Clusters have outlines and names instead. */
const DASHES = [[], [12, 3], [4, 3]];
const NO_ENTRY = 2 ** 16 - 1;
const MOST_BOLD_LINKS = 6000;
const NEGATIVE_DASH = [4, 4];
const ARROW_PIXELS = 8;
/** Lines of one stroke do not darken each other. */
const LINKS_PER_STROKE = 60;

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface */
export function paintLand(context, viewport, surface) {
  context.beginPath();
  for (const outline of viewport.network.atlas.land) {
    context.moveTo(...viewport.toPixels(outline[0]));
    for (const position of outline) context.lineTo(...viewport.toPixels(position));
  }
  Object.assign(context, { fillStyle: surface.ink, globalAlpha: 0.085 });
  context.fill();
}

/** The links to draw, their length in pixels, and how many each stands for. @param {Viewport} viewport @param {Uint8Array | null} among @param {Int32Array} links */
function linksInSight(viewport, among, links) {
  const needsEndInSight = links.length / 2 > MOST_LINKS_UNCLIPPED;
  // For each node, a bit for each edge of the panel that it lies beyond.
  const beyond = new Uint8Array(viewport.network.count);
  for (let place = 0; place < beyond.length; place++) {
    const x = viewport.x(place);
    const y = viewport.y(place);
    beyond[place] = (x < 0 ? 1 : x > viewport.width ? 2 : 0) | (y < 0 ? 4 : y > viewport.height ? 8 : 0);
  }
  /** @param {number} step */
  const everyNth = (step) => {
    const found = new Int32Array(Math.ceil(links.length / 2 / step));
    let count = 0;
    for (let link = 0; link < links.length / 2; link += step) {
      const a = links[2 * link];
      const b = links[2 * link + 1];
      if (among && !(among[a] & among[b])) continue;
      const isUnseen = needsEndInSight ? beyond[a] && beyond[b] : beyond[a] & beyond[b];
      if (!isUnseen) found[count++] = link;
    }
    return found.subarray(0, count);
  };
  // A map draws few of many links, so it need not look at them all.
  const step = viewport.map ? Math.ceil((everyNth(PROBE_STEP).length * PROBE_STEP) / MOST_MAP_LINKS / 2) || 1 : 1;
  const found = everyNth(step);
  const count = found.length;
  const probe = Math.ceil(count / 5000);
  let ink = 0;
  for (let index = 0; index < count; index += probe) {
    const [a, b] = links.subarray(2 * found[index], 2 * found[index] + 2);
    const length = Math.hypot(viewport.x(a) - viewport.x(b), viewport.y(a) - viewport.y(b));
    ink += probe * Math.min(length + 4, viewport.width / 2);
  }
  const excess = viewport.map ? Math.max(ink / MOST_INK / MAP_INK_SHARE, count / MOST_MAP_LINKS) : ink / MOST_INK;
  const stride = Math.max(1, Math.ceil(excess));
  const drawn = new Int32Array(Math.ceil(count / stride)).map((_, index) => found[index * stride]);
  return { drawn, ink: ink / stride, stride: stride * step };
}

/** A head at each link's target, where there is room. @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Int32Array} links @param {number[]} some */
function paintArrows(context, viewport, links, some) {
  context.beginPath();
  for (const link of some) {
    const [a, b] = links.subarray(2 * link, 2 * link + 2);
    const [dx, dy] = [viewport.x(a) - viewport.x(b), viewport.y(a) - viewport.y(b)];
    const [length, gap] = [Math.hypot(dx, dy), viewport.radiusOf(b) + 2];
    if (length < gap + 2 * ARROW_PIXELS) continue;
    /** @type {(back: number, aside: number) => Point} */
    const at = (back, aside) => [
      viewport.x(b) + ((gap + back) * dx - aside * dy) / length,
      viewport.y(b) + ((gap + back) * dy + aside * dx) / length,
    ];
    context.moveTo(...at(0, 0));
    context.lineTo(...at(ARROW_PIXELS, 0.4 * ARROW_PIXELS));
    context.lineTo(...at(ARROW_PIXELS, -0.4 * ARROW_PIXELS));
    context.closePath();
  }
  Object.assign(context, { fillStyle: context.strokeStyle, globalAlpha: 0.9 }).fill();
}

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Scene} scene
 * @param {{linkEntries: Uint16Array | null, focus: number | null, among: Uint8Array | null, time: number}} coloring
 * @returns How many links each drawn one stands for.
 */
export function paintLinks(context, viewport, surface, scene, { linkEntries, focus, among, time }) {
  const typed = scene.map?.links;
  const links = typed?.ends ?? viewport.network.atlas.links;
  const { drawn, ink, stride } = linksInSight(viewport, among, links);
  /** @param {ArrayLike<number>} some @param {string} strokeStyle @param {number} globalAlpha @param {number} lineWidth */
  const stroke = (some, strokeStyle, globalAlpha, lineWidth) => {
    Object.assign(context, { strokeStyle, globalAlpha, lineWidth });
    for (let first = 0; first < some.length; first += LINKS_PER_STROKE) {
      context.beginPath();
      for (let index = first; index < Math.min(first + LINKS_PER_STROKE, some.length); index++) {
        const [a, b] = [links[2 * some[index]], links[2 * some[index] + 1]];
        context.moveTo(viewport.x(a), viewport.y(a));
        context.lineTo(viewport.x(b), viewport.y(b));
      }
      context.stroke();
    }
  };
  // Wide lines are slow without a graphics card, so only small graphs get them.
  const hairline = drawn.length < MOST_DASHED_LINKS ? 1 : 1 / surface.density;
  const faintness = clamp(0.07 / Math.sqrt((hairline * ink) / (viewport.width * viewport.height)), 0.025, 0.4);

  if (typed) {
    const isNear = drawn.length < MOST_DASHED_LINKS;
    for (const [style, some] of Map.groupBy(drawn, (link) => typed.styles[link])) {
      context.setLineDash(style % 2 ? NEGATIVE_DASH : []);
      stroke(some, typed.colors[style >> 1], clamp((isNear ? 3 : 2) * faintness, 0.15, 0.85), isNear ? 1.2 : hairline);
      if (typed.isDirected && isNear) paintArrows(context, viewport, links, some);
    }
    return stride;
  }
  if (linkEntries) {
    const isBold = boldLinks(scene, focus, time);
    const faint = drawn.filter((link) => !isBold(link));
    stroke(faint, surface.ink, 0.45 * faintness, hairline);
    const isAmong = (/** @type {number} */ link) => !among || (among[links[2 * link]] && among[links[2 * link + 1]]);
    const bold = Array.from(linkEntries.keys()).filter((link) => isBold(link) && isAmong(link));
    const boldStride = Math.ceil(bold.length / MOST_BOLD_LINKS);
    const groups = Map.groupBy(
      bold.filter((_, place) => place % boldStride === 0),
      (link) => linkEntries[link],
    );
    const width = clamp(36 / Math.sqrt(bold.length), 1.6, 5) * Math.min(viewport.zoom ** 0.4, 1.8);
    const dashed = scene.noun !== "cluster" && bold.length < MOST_DASHED_LINKS ? linkEntriesOf(scene) : [];
    stroke(groups.get(NO_ENTRY) ?? [], surface.ink, 0.25, hairline);
    // The commonest entries come last, and lie on top.
    for (const entry of scene.entries.toReversed()) {
      const some = groups.get(entry.index);
      if (!some) continue;
      const color = entry.color ?? (entry.index === focus ? FOCUS_COLOR : OTHER);
      const isMinor = !entry.inLegend && focus === null;
      context.setLineDash(DASHES[dashed.indexOf(entry) % DASHES.length] ?? []);
      stroke(some, color, isMinor ? 0.55 : 0.85, isMinor ? 0.55 * width : width);
    }
    return stride;
  }
  const groups = Map.groupBy(drawn, (link) => Boolean(scene.strongLinks?.[link]));
  const isCrowdedMap = scene.map && drawn.length > MOST_DASHED_LINKS;
  stroke(groups.get(false) ?? [], surface.ink, (isCrowdedMap ? 0.45 : 1) * faintness, hairline);
  stroke(groups.get(true) ?? [], surface.ink, 0.75, 1.8);
  return stride;
}
