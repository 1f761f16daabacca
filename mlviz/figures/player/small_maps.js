// One small map for each value of a column, with that value's nodes in color over the others in gray.

import { clamp, grouped } from "./dom.js";
import { FOCUS_COLOR, OTHER } from "./frames.js";
import { FOOTER_HEIGHT, write } from "./names.js";
import { packed, paintDots } from "./nodes.js";
import { TITLE_HEIGHT } from "./viewport.js";
/** @import { Box } from "./names.js" */
/** @import { Viewport } from "./viewport.js" */

const SMALL_TITLE_HEIGHT = 15;
const SMALL_MAP_PADDING = 5;
/** Of more, an even sample is drawn. */
const MOST_GRAY_DOTS = 2500;
const MOST_COLORED_DOTS = 20_000;

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {Scene} scene @param {Uint8Array | null} among
 * @returns {Box[]} Each small map, as a place to click for its value.
 */
export function paintSmallMaps(context, viewport, surface, { map, entries }, among) {
  if (!map?.smallMaps) return [];
  const { starts, nodes, counts } = map.smallMaps;
  const { network } = viewport;
  const { cells, scale } = smallMapGrid(viewport, counts.length);
  const gray = evenSample(network.atlas.ranking.toSorted(), MOST_GRAY_DOTS);
  const grayRadius = clamp((0.5 * scale) / Math.sqrt(gray.length), 0.45, 3);
  const faint = packed(OTHER, 0.3);
  /** @type {Record<string, number[]>} */
  const dots = { xs: [], ys: [], radii: [], colors: [] };
  /** @param {Box} cell @param {Int32Array} places @param {number} radius @param {number} color */
  const add = ({ left, top, width, height }, places, radius, color) => {
    for (const place of places) {
      const [x, y] = network.position(place);
      dots.xs.push(left + width / 2 + (x - network.bounds.middle[0]) * scale);
      dots.ys.push(top + (height + SMALL_TITLE_HEIGHT) / 2 - (y - network.bounds.middle[1]) * scale);
      dots.radii.push(radius);
      dots.colors.push(color);
    }
  };
  for (const [entry, cell] of cells.entries()) {
    const own = nodes.subarray(starts[entry], starts[entry + 1]).filter((place) => !among || among[place]);
    const radius = Math.max(grayRadius, clamp((0.25 * scale) / Math.sqrt(own.length), 0.5, 1.5));
    add(cell, gray, grayRadius, faint);
    add(cell, evenSample(own, MOST_COLORED_DOTS), radius, packed(FOCUS_COLOR, 0.85));
  }
  const { width, height } = viewport;
  const plane = {
    width,
    height,
    x: (/** @type {number} */ dot) => dots.xs[dot],
    y: (/** @type {number} */ dot) => dots.ys[dot],
  };
  const look = {
    radiusOf: (/** @type {number} */ dot) => dots.radii[dot],
    colorOf: (/** @type {number} */ dot) => dots.colors[dot],
  };
  paintDots(context, plane, surface, Int32Array.from(dots.xs.keys()), look);
  context.globalAlpha = 1;
  return cells.map((cell, entry) => {
    const name = entries.find(({ index }) => index === entry)?.name ?? "";
    paintSmallTitle(context, surface, cell, name, counts[entry]);
    return {
      ...cell,
      region: { name, column: map.column, level: 0, at: network.bounds.middle, reach: 1, outline: [] },
    };
  });
}

/** The rows and columns that draw the maps largest. @param {Viewport} viewport @param {number} count */
function smallMapGrid(viewport, count) {
  const [reachX, reachY] = viewport.network.bounds.reach.map((reach) => Math.max(reach, 1e-6));
  const top = TITLE_HEIGHT + 12;
  const grids = Array.from({ length: count }, (_, place) => {
    const columns = place + 1;
    const width = viewport.width / columns;
    const height = (viewport.height - top - FOOTER_HEIGHT) / Math.ceil(count / columns);
    const across = (width / 2 - SMALL_MAP_PADDING) / reachX;
    const down = ((height - SMALL_TITLE_HEIGHT) / 2 - SMALL_MAP_PADDING / 2) / reachY;
    return { columns, width, height, scale: Math.min(across, down) };
  });
  const [best] = grids.sort((a, b) => b.scale - a.scale);
  const cells = grids.map((_, place) => ({
    left: (place % best.columns) * best.width,
    top: top + Math.floor(place / best.columns) * best.height,
    width: best.width,
    height: best.height,
  }));
  return { cells, scale: Math.max(best?.scale ?? 1, 1) };
}

/** A name that is too long loses its middle. @param {CanvasRenderingContext2D} context @param {Surface} surface @param {Box} cell @param {string} name @param {number} count */
function paintSmallTitle(context, surface, { left, top, width }, name, count) {
  const font = `600 ${width < 130 ? 10 : 12}px ${surface.font}`;
  context.font = font;
  const letters = [...name];
  let text = `${name} (${grouped(count)})`;
  for (let kept = letters.length; kept > 2 && context.measureText(text).width > width - 6; kept--) {
    const gap = kept < letters.length ? "…" : "";
    text = [...letters.slice(0, Math.ceil(kept / 2)), gap, ...letters.slice(-Math.floor(kept / 2))].join("");
  }
  write(context, text, left + width / 2, top + SMALL_TITLE_HEIGHT / 2, font, surface.ink);
}

/** @param {Int32Array} places @param {number} most */
function evenSample(places, most) {
  const step = Math.ceil(places.length / most);
  return places.filter((_, index) => index % step === 0);
}
