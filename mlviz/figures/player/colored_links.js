// Panels whose links carry the colors: which links are bold, and the outline and name of each cluster.

import { clamp } from "./dom.js";
import { frameAt } from "./frames.js";
import { write } from "./names.js";
import { inkOn } from "./nodes.js";
import { TITLE_HEIGHT } from "./viewport.js";
/** @import { Viewport } from "./viewport.js" */

/** With more links than this for each node, all of them in bold would be a tangle. */
const MOST_BOLD_PER_NODE = 2.5;
/** A large cluster's outline leaves out this share of its nodes, those farthest from its middle. */
const STRAY_SHARE = 0.15;
const FEWEST_TO_TRIM = 15;
const OUTLINE_PIXELS = 7;
const LONGEST_PLATE = 44;
const MOST_NAMED = 3;
const PLATE_HEIGHT = 17;

/** The entries that color links in some panel. @param {Scene} scene */
export function linkEntriesOf({ panels, entries }) {
  const colorings = panels.flatMap(({ frames }) => frames.at(-1)?.linkEntries ?? []);
  return entries.filter(({ index, inLegend }) => inLegend && colorings.some((each) => each.includes(index)));
}

/**
 * Whether each link is bold. An entry in focus picks its links in every panel, whichever panel it colors.
 * @param {Scene} scene @param {number | null} focus @param {number} time @returns {(link: number) => boolean}
 */
export function boldLinks(scene, focus, time) {
  const colorings = scene.panels.flatMap((panel) => frameAt(panel, time)?.linkEntries ?? []);
  if (focus !== null) return (link) => colorings.some((entries) => entries[link] === focus);
  const { links, nodes } = scene.atlas;
  const frame = frameAt(scene.panels[0], time);
  if (scene.noun !== "cluster" || !frame || links.length / 2 <= MOST_BOLD_PER_NODE * nodes.length) return () => true;
  const chosen = mainLinks(scene.atlas, frame);
  return (link) => chosen.has(link);
}

/** For each node, the link in its fullest cluster that leads to the best-linked neighbor. @param {Atlas} atlas @param {Frame} frame */
function mainLinks({ links, ranking }, { entries, totals, linkEntries }) {
  const width = entries.length / totals.length;
  const rankOf = new Int32Array(ranking.length);
  ranking.forEach((place, rank) => {
    rankOf[place] = rank;
  });
  const bestEnd = new Int32Array(ranking.length).fill(-1);
  for (let end = 0; end < links.length; end++) {
    const place = links[end];
    if (linkEntries?.[end >> 1] !== entries[place * width]) continue;
    const best = bestEnd[place];
    if (best < 0 || rankOf[links[end ^ 1]] < rankOf[links[best ^ 1]]) bestEnd[place] = end;
  }
  return new Set(bestEnd.map((end) => end >> 1));
}

/** @typedef {{entry: Entry, corners: Point[], middle: Point}} Outline */

/**
 * Of the cluster in focus, around its nodes. Else of those in the legend, around the nodes whose main cluster each is.
 * @param {Viewport} viewport @param {Scene} scene @param {Frame | null} frame @param {number | null} focus
 * @returns {Outline[]}
 */
export function clusterOutlines(viewport, scene, frame, focus) {
  if (scene.noun !== "cluster" || viewport.index || !frame?.linkEntries) return [];
  const { linkEntries, entries, totals } = frame;
  const width = entries.length / totals.length;
  const hasAllMembers = focus !== null || viewport.network.isSmall;
  const wanted = scene.entries.filter(({ index, inLegend }) => (focus === null ? inLegend : index === focus));
  const members = new Map(wanted.map(({ index }) => [index, new Set()]));
  scene.atlas.links.forEach((place, end) => {
    const cluster = linkEntries[end >> 1];
    if (hasAllMembers || entries[place * width] === cluster) members.get(cluster)?.add(place);
  });
  return wanted.flatMap((entry) => {
    /** @type {Point[]} */
    const points = [...(members.get(entry.index) ?? [])].map((place) => [viewport.x(place), viewport.y(place)]);
    if (!points.length) return [];
    if (points.length === 1) points.push([points[0][0] + 0.1, points[0][1]]);
    /** @type {Point} */
    const middle = [medianOf(points.map(([x]) => x)), medianOf(points.map(([, y]) => y))];
    const distance = (/** @type {Point} */ [x, y]) => Math.hypot(x - middle[0], y - middle[1]);
    const nKept = points.length < FEWEST_TO_TRIM ? points.length : Math.ceil((1 - STRAY_SHARE) * points.length);
    const kept = points.sort((a, b) => distance(a) - distance(b)).slice(0, nKept);
    return [{ entry, corners: convexHull(kept), middle }];
  });
}

/** @param {number[]} values */
function medianOf(values) {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

/** Andrew's monotone chain. @param {Point[]} points @returns {Point[]} */
function convexHull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @param {Point[]} ordered */
  const half = (ordered) => {
    /** @type {Point[]} */
    const chain = [];
    for (const [x, y] of ordered) {
      while (chain.length > 1) {
        const [[ax, ay], [bx, by]] = chain.slice(-2);
        if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
        chain.pop();
      }
      chain.push([x, y]);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Outline[]} outlines */
export function paintOutlines(context, viewport, outlines) {
  const room = viewport.radius + OUTLINE_PIXELS;
  for (const { entry, corners } of outlines) {
    /** @type {(from: Point, to: Point) => number} */
    const outward = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]) - Math.PI / 2;
    context.beginPath();
    corners.forEach((corner, place) => {
      const before = corners[(place + corners.length - 1) % corners.length];
      const after = corners[(place + 1) % corners.length];
      const start = outward(before, corner);
      const turn = (outward(corner, after) - start + 2 * Math.PI) % (2 * Math.PI);
      for (let part = 0; part <= 6; part++) {
        const angle = start + (turn * part) / 6;
        context.lineTo(corner[0] + room * Math.cos(angle), corner[1] + room * Math.sin(angle));
      }
    });
    context.closePath();
    Object.assign(context, { fillStyle: entry.color, globalAlpha: 0.07 }).fill();
    Object.assign(context, { strokeStyle: entry.color, globalAlpha: 0.65, lineWidth: 1.2 }).stroke();
  }
}

/** At the top of its outline, a cluster has its number, and if there are few, its name. @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Outline[]} outlines */
export function paintClusterNames(context, viewport, surface, outlines) {
  const font = `700 11px ${surface.font}`;
  /** @type {import("./names.js").Box[]} */
  const written = [];
  /** @param {import("./names.js").Box} box */
  const isFree = ({ left, top, width }) =>
    written.every(
      (other) =>
        left > other.left + other.width || other.left > left + width || Math.abs(top - other.top) > PLATE_HEIGHT,
    );
  for (const { entry, corners, middle } of outlines) {
    if (middle[0] < 0 || middle[0] > viewport.width || middle[1] < 0 || middle[1] > viewport.height) continue;
    const name = entry.name.length > LONGEST_PLATE ? `${entry.name.slice(0, LONGEST_PLATE - 1)}…` : entry.name;
    const whole = entry.name.endsWith(` ${entry.mark}`) ? name : `${entry.mark}  ${name}`;
    const gap = viewport.radius + OUTLINE_PIXELS;
    const downward = corners.toSorted((a, b) => a[1] - b[1]);
    const [highest, lowest] = [downward[0], downward[downward.length - 1]];
    const spots = [[highest[0], highest[1] - gap - PLATE_HEIGHT], [lowest[0], lowest[1] + gap], middle];
    context.font = font;
    const boxes = (outlines.length > MOST_NAMED ? [entry.mark] : [whole, entry.mark]).flatMap((text) => {
      const width = context.measureText(text).width + 10;
      return spots.map(([x, top]) => ({
        text,
        left: clamp(x - width / 2, 3, viewport.width - width - 3),
        top: clamp(top, TITLE_HEIGHT, viewport.height - PLATE_HEIGHT - 2),
        width,
        height: PLATE_HEIGHT,
      }));
    });
    const box = boxes.find(isFree);
    if (!box || !entry.color) continue;
    written.push(box);
    context.beginPath();
    context.roundRect(box.left, box.top, box.width, box.height, 6);
    Object.assign(context, { fillStyle: entry.color }).fill();
    write(context, box.text, box.left + box.width / 2, box.top + box.height / 2 + 0.5, font, inkOn(entry.color));
  }
  return written;
}
