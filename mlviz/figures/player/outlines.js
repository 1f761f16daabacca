// Paints what lies under a map's nodes: the outlines of its regions, and the tray with its captions.

import { clamp } from "./dom.js";
import { write } from "./names.js";
/** @import { Box } from "./names.js" */
/** @import { Viewport } from "./viewport.js" */

const TRAY_PADDING = 4;
const LEAST_CAPTION_WIDTH = 104;
const CAPTION_LINE = 13;

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {MapDetails} map */
export function paintRegionOutlines(context, viewport, surface, { regions }) {
  for (const { outline } of regions) {
    if (!outline.length) continue;
    context.beginPath();
    for (const ring of outline) {
      context.moveTo(...viewport.toPixels(ring[0]));
      for (const corner of ring) context.lineTo(...viewport.toPixels(corner));
      context.closePath();
    }
    Object.assign(context, { fillStyle: surface.ink, globalAlpha: 0.045 }).fill();
    Object.assign(context, { strokeStyle: surface.ink, globalAlpha: 0.22, lineWidth: 0.8 }).stroke();
  }
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {MapDetails} map */
export function paintTrays(context, viewport, surface, map) {
  for (const { frame, caption, lines } of placedTrays(context, viewport, surface, map)) {
    context.beginPath();
    context.roundRect(frame.left, frame.top, frame.width, frame.height, 4);
    Object.assign(context, { strokeStyle: surface.ink, globalAlpha: 0.3, lineWidth: 1 }).stroke();
    context.globalAlpha = 0.8;
    for (const [row, line] of lines.entries()) {
      const y = caption.top + CAPTION_LINE * (row + 0.5);
      write(context, line, caption.left, y, captionFont(surface), surface.ink, null, "left");
    }
  }
  context.globalAlpha = 1;
}

/**
 * Each tray's frame, and its caption above that.
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {MapDetails} map
 * @returns {{frame: Box, caption: Box, lines: string[]}[]}
 */
export function placedTrays(context, viewport, surface, { trays }) {
  const padding = viewport.mapRadius + TRAY_PADDING;
  context.font = captionFont(surface);
  return trays.map(({ corners, caption }) => {
    const [[x0, y0], [x1, y1]] = corners.map((corner) => viewport.toPixels(corner));
    const frame = {
      left: Math.min(x0, x1) - padding,
      top: Math.min(y0, y1) - padding,
      width: Math.abs(x1 - x0) + 2 * padding,
      height: Math.abs(y1 - y0) + 2 * padding,
    };
    const lines = linesWithin(context, caption.split(/(?<= )/), Math.max(frame.width + 20, LEAST_CAPTION_WIDTH));
    const width = Math.max(...lines.map((line) => context.measureText(line).width));
    const height = CAPTION_LINE * lines.length;
    const isInSight = frame.left < viewport.width;
    const left = isInSight ? clamp(viewport.width - width - 4, -Infinity, frame.left) : frame.left;
    return { frame, lines, caption: { left, top: frame.top - height - 2, width, height } };
  });
}

/** As many of the pieces on each line as fit, in the context's font. @param {CanvasRenderingContext2D} context @param {string[]} pieces @param {number} width */
export function linesWithin(context, pieces, width) {
  /** @type {string[]} */
  const lines = [];
  for (const piece of pieces) {
    const fits = lines.length && context.measureText(`${lines.at(-1)}${piece}`.trim()).width <= width;
    if (fits) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trim());
}

/** @param {Surface} surface */
function captionFont(surface) {
  return `400 11px ${surface.font}`;
}
