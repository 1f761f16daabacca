// Marks the nodes that were mended or broken since the baseline: a triangle that points up, or down.

import { CHANGES } from "./frames.js";
/** @import { Viewport } from "./viewport.js" */

/** More marks than this would hide the picture. The filter shows them all. */
const MOST_MARKS = 4000;

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} size @param {number} way */
export function traceTriangle(context, x, y, size, way) {
  context.moveTo(x, y - way * size);
  context.lineTo(x + size, y + way * size * 0.7);
  context.lineTo(x - size, y + way * size * 0.7);
  context.closePath();
}

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {Uint8Array} changes @param {Uint8Array | null} among
 */
export function paintChanges(context, viewport, surface, changes, among) {
  const changed = viewport.visible(among).filter((place) => changes[place]);
  const stride = Math.ceil(changed.length / MOST_MARKS);
  const isCrowded = changed.length > 500;
  for (const { code, color, way } of CHANGES) {
    context.beginPath();
    for (let index = 0; index < changed.length; index += stride) {
      const place = changed[index];
      if (changes[place] !== code) continue;
      const radius = viewport.radiusOf(place);
      const size = Math.min(8, Math.max(isCrowded ? 3 : 5.5, 0.6 * radius));
      // Where there is room, the mark stands beside the node, whose colors then stay in sight.
      const shift = radius > 7 || among ? radius + size / 3 : 0;
      traceTriangle(context, viewport.x(place) + shift, viewport.y(place) - shift, size, way);
    }
    Object.assign(context, { strokeStyle: surface.paper, lineWidth: isCrowded ? 1.5 : 3 }).stroke();
    Object.assign(context, { fillStyle: color ?? surface.ink }).fill();
  }
}
