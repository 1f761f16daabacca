// Names a map's regions, or its many values. A name stands clear of the nodes and the other names, with a line to its
// group. Only where there is no such place does it lie on the group itself.

import { clamp } from "./dom.js";
import { FOOTER_HEIGHT, NAME, NODE, Occupancy, paintPlate, write } from "./names.js";
import { linesWithin, placedTrays } from "./outlines.js";
import { TITLE_HEIGHT } from "./viewport.js";
/** @import { Box } from "./names.js" */
/** @import { Viewport } from "./viewport.js" */

/**
 * @typedef {{size: number, weight: number, width: number, gaps: number[]}} NameStyle
 * The font, the width at which lines break, and the distances from its group at which a name may stand.
 * @typedef {{region: Region, style: NameStyle, color: string | null, isFaded: boolean}} Wanted
 * @typedef {{box: Box, leader: [Point, Point] | null}} Placement
 * @typedef {{lines: {text: string, font: string}[], width: number, height: number}} Block A name, broken into lines.
 */

/** @type {Record<string, NameStyle>} */
const NAME_STYLES = {
  region: { size: 12, weight: 600, width: 112, gaps: [5, 10, 17, 26, 38, 54, 74, 100, 130, 165] },
  finer: { size: 11, weight: 400, width: 112, gaps: [4, 10, 18, 28, 42] },
  value: { size: 10, weight: 600, width: 72, gaps: [3, 8, 14, 22, 32, 46, 64, 86, 112, 145] },
};
const N_DIRECTIONS = 24;
const ROOM_PER_MAP_NAME = { regions: 9000, values: 3500 };
/** Nodes beyond this many add nothing to where the map is taken. */
const MOST_OBSTACLES = 40_000;
const LEADER = 4;
/** A leader's cost for each pixel that it runs over other nodes, where a free pixel costs 1. */
const CROSSING_COST = 3;

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {MapDetails} map @param {Entry[]} entries
 * @returns {Box[]} The boxes that were written in.
 */
export function paintMapNames(context, viewport, surface, map, entries) {
  const taken = obstacles(context, viewport, surface, map);
  const wanted = wantedNames(viewport, map, entries).filter(({ region }) => isInPanel(viewport, region.at));
  const roomEach = wanted.some(({ color }) => color) ? ROOM_PER_MAP_NAME.values : ROOM_PER_MAP_NAME.regions;
  const most = (viewport.width * viewport.height) / roomEach;
  /** @type {Box[]} */
  const written = [];
  for (const name of wanted) {
    if (written.length >= most) break;
    const { region } = name;
    const [block, place] = placed(viewport, taken, name, blocksOf(context, surface, name));
    if (!place) continue;
    taken.visit(grown(place.box, 4, 2), NAME);
    for (const spot of place.leader ? spotsAlong(...place.leader) : []) taken.visit(spot, LEADER);
    paintMapName(context, surface, name, block, place);
    written.push({ ...place.box, region });
  }
  return written;
}

/**
 * Each doubling of the zoom brings the next finer level, beside the one before in bold. The groups with the most
 * selected nodes come first.
 * @param {Viewport} viewport @param {MapDetails} map @param {Entry[]} entries @returns {Wanted[]}
 */
function wantedNames(viewport, { regions, regionCounts, values }, entries) {
  const finest = clamp(Math.floor(Math.log2(viewport.zoom) + 0.45), 0, regions.at(-1)?.level ?? 0);
  if (values?.length) {
    const named = values.map((region) => {
      const entry = entries.find(({ index }) => index === region.entry);
      const style = viewport.zoom < 1.4 ? NAME_STYLES.value : NAME_STYLES.region;
      return { region, style, color: entry?.color ?? null, isFaded: !entry?.inLegend };
    });
    return named.sort((a, b) => Number(a.isFaded) - Number(b.isFaded));
  }
  return [...regions.keys()]
    .filter((index) => [finest - 1, finest].includes(regions[index].level))
    .sort((a, b) => regions[a].level - regions[b].level || regionCounts[b] - regionCounts[a])
    .map((index) => {
      const region = regions[index];
      const style = region.level < Math.max(finest, 1) ? NAME_STYLES.region : NAME_STYLES.finer;
      return { region, style, color: null, isFaded: !regionCounts[index] };
    });
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {MapDetails} map */
function obstacles(context, viewport, surface, map) {
  const taken = new Occupancy(viewport);
  const places = viewport.visible();
  const step = Math.ceil(places.length / MOST_OBSTACLES);
  for (let index = 0; index < places.length; index += step) {
    const place = places[index];
    const reach = map.sizes ? viewport.radiusOf(place) : viewport.radius;
    const spot = {
      left: viewport.x(place) - reach,
      top: viewport.y(place) - reach,
      width: 2 * reach,
      height: 2 * reach,
    };
    taken.visit(spot, NODE);
  }
  for (const { frame, caption } of placedTrays(context, viewport, surface, map)) {
    taken.visit(grown(frame, 3, 3), NAME);
    taken.visit(grown(caption, 4, 4), NAME);
  }
  return taken;
}

/**
 * The ways to write a name, the fullest first. The member that tells like names apart is in small print, or left out.
 * @param {CanvasRenderingContext2D} context @param {Surface} surface @param {Wanted} name @returns {Block[]}
 */
function blocksOf(context, surface, { region, style }) {
  /** @param {string[]} pieces @param {string} font */
  const linesOf = (pieces, font) => {
    context.font = font;
    return linesWithin(context, pieces, style.width)
      .map((line) => line.replace(/ ·$/, ""))
      .map((text) => ({ text, font, width: context.measureText(text).width }));
  };
  const [, title, member] = region.name.match(/^(.+?) \((around .*)\)$/) ?? [null, region.name, null];
  context.font = `${style.weight} ${style.size}px ${surface.font}`;
  // The parts of a name stay whole where they can.
  const pieces = title
    .split(/(?<= · )/)
    .flatMap((part) => (context.measureText(part).width <= style.width ? [part] : part.split(/(?<=[ _])(?!·)/)));
  const titleLines = linesOf(pieces, context.font);
  const memberLines = member ? linesOf(member.split(/(?<= )/), `400 ${style.size - 2}px ${surface.font}`) : [];
  return (member ? [[...titleLines, ...memberLines], titleLines] : [titleLines]).map((lines) => ({
    lines,
    width: Math.max(...lines.map(({ width }) => width)),
    height: (style.size + 1) * lines.length,
  }));
}

/**
 * The fullest block that has a clear place, or else the shortest on top of its group.
 * @param {Viewport} viewport @param {Occupancy} taken @param {Wanted} name @param {Block[]} blocks
 * @returns {[Block, Placement | null]}
 */
function placed(viewport, taken, name, blocks) {
  for (const block of blocks) {
    const place = clearPlace(viewport, taken, name, block);
    if (place) return [block, place];
  }
  const shortest = blocks[blocks.length - 1];
  return [shortest, placeOnTop(viewport, taken, name, shortest)];
}

/**
 * The nearest free place around the group.
 * @param {Viewport} viewport @param {Occupancy} taken @param {Wanted} name @param {{width: number, height: number}} size
 * @returns {Placement | null}
 */
function clearPlace(viewport, taken, { region, style }, { width, height }) {
  const edges = edgePoints(viewport, region);
  let best = null;
  let leastCost = Infinity;
  for (const gap of style.gaps) {
    if (gap >= leastCost) break;
    for (const { from, dx, dy } of edges) {
      /** @type {Point} */
      const to = [from[0] + gap * dx, from[1] + gap * dy];
      // The leader ends on the side of the box that faces the group.
      const longer = Math.max(Math.abs(dx), Math.abs(dy));
      const left = to[0] + (dx / longer - 1) * (width / 2) + 2 * Math.sign(dx);
      const top = to[1] + (dy / longer - 1) * (height / 2);
      const box = { left, top, width, height };
      if (!isWithinMargins(viewport, box) || taken.visit(box)) continue;
      const crossed = spotsAlong(from, to).map((spot) => taken.visit(spot));
      if (crossed.some((held) => held & (NAME | LEADER))) continue;
      const cost = gap + CROSSING_COST * 3 * crossed.filter(Boolean).length;
      if (cost >= leastCost) continue;
      leastCost = cost;
      best = {
        box,
        leader: /** @type {[Point, Point]} */ ([region.outline.length ? from : viewport.toPixels(region.at), to]),
      };
    }
  }
  return best;
}

/**
 * For each direction, where a leader would leave the group: its outline, or else a circle around most of its nodes.
 * @param {Viewport} viewport @param {Region} region @returns {{from: Point, dx: number, dy: number}[]}
 */
function edgePoints(viewport, { at, reach, outline }) {
  const [x, y] = viewport.toPixels(at);
  const corners = outline.flat().map((corner) => viewport.toPixels(corner));
  const radius = Math.min(reach * viewport.scale, 24) + viewport.radius;
  return Array.from({ length: N_DIRECTIONS }, (_, turn) => {
    const dx = Math.cos((2 * Math.PI * turn) / N_DIRECTIONS);
    const dy = Math.sin((2 * Math.PI * turn) / N_DIRECTIONS);
    /** How far a corner lies along the direction, less how far it lies beside it. @param {Point} corner */
    const merit = ([cx, cy]) => (cx - x) * dx + (cy - y) * dy - 3 * Math.abs((cx - x) * dy - (cy - y) * dx);
    /** @type {Point} */
    const onCircle = [x + radius * dx, y + radius * dy];
    const from = corners.reduce((one, other) => (merit(other) > merit(one) ? other : one), corners[0] ?? onCircle);
    return { from, dx, dy };
  });
}

/**
 * On the group itself, if that is large enough to be seen around the name. A value's name goes there in any case.
 * @param {Viewport} viewport @param {Occupancy} taken @param {Wanted} name @param {{width: number, height: number}} size
 * @returns {Placement | null}
 */
function placeOnTop(viewport, taken, { region, color }, { width, height }) {
  if (!color && 2 * region.reach * viewport.scale < width) return null;
  const [x, y] = viewport.toPixels(region.at);
  const left = clamp(x - width / 2, 5, viewport.width - width - 5);
  const box = [0.5, 1, 0]
    .map((share) => ({ left, top: y - share * height, width, height }))
    .find((each) => isWithinMargins(viewport, each) && !(taken.visit(each) & NAME));
  return box ? { box, leader: null } : null;
}

/** @param {CanvasRenderingContext2D} context @param {Surface} surface @param {Wanted} name @param {Block} block @param {Placement} place */
function paintMapName(context, surface, { style, color, isFaded }, { lines }, { box, leader }) {
  const opacity = isFaded ? 0.55 : 1;
  if (leader) {
    context.beginPath();
    context.moveTo(...leader[0]);
    context.lineTo(...leader[1]);
    Object.assign(context, { strokeStyle: color ?? surface.ink, globalAlpha: 0.7 * opacity, lineWidth: 0.9 }).stroke();
  } else if (!color) paintPlate(context, box, surface.paper);
  context.globalAlpha = opacity;
  const ink = color ? towardInk(color, surface.ink) : surface.ink;
  for (const [row, { text, font }] of lines.entries())
    write(context, text, box.left + box.width / 2, box.top + (style.size + 1) * (row + 0.5), font, ink, surface.paper);
  context.globalAlpha = 1;
}

/** A node's color, mixed with the text's so that it can be read on the page. @param {string} color @param {string} ink */
function towardInk(color, ink) {
  /** @param {string} text */
  const channels = (text) =>
    text.startsWith("#")
      ? [1, 3, 5].map((at) => Number.parseInt(text.slice(at, at + 2), 16))
      : (text.match(/[\d.]+/g) ?? []).map(Number);
  const inks = channels(ink);
  return `rgb(${channels(color).map((channel, place) => Math.round(0.55 * channel + 0.45 * inks[place]))})`;
}

/** One small box for every three pixels of a line, but for its first. @param {Point} from @param {Point} to @returns {Box[]} */
function spotsAlong([x0, y0], [x1, y1]) {
  const count = Math.floor(Math.hypot(x1 - x0, y1 - y0) / 3);
  return Array.from({ length: count }, (_, step) => {
    const share = (step + 1) / count;
    return { left: x0 + share * (x1 - x0), top: y0 + share * (y1 - y0), width: 1, height: 1 };
  });
}

/** @param {Box} box @param {number} across @param {number} down @returns {Box} */
function grown({ left, top, width, height }, across, down) {
  return { left: left - across, top: top - down, width: width + 2 * across, height: height + 2 * down };
}

/** @param {Viewport} viewport @param {Point} position */
function isInPanel(viewport, position) {
  const [x, y] = viewport.toPixels(position);
  return x >= 0 && x <= viewport.width && y >= 0 && y <= viewport.height;
}

/** Clear of the panel's edges and of the controls that float there. @param {Viewport} viewport @param {Box} box */
function isWithinMargins(viewport, { left, top, width, height }) {
  const fitsAcross = left >= 4 && left + width <= viewport.width - 4;
  return fitsAcross && top >= TITLE_HEIGHT + 10 && top + height <= viewport.height - FOOTER_HEIGHT;
}
