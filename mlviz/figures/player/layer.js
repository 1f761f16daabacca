// A part of the picture that is kept as a bitmap until what it shows changes.

import { contextOf, isSameList } from "./dom.js";
/** @import { Viewport } from "./viewport.js" */

/** A layer that takes longer to paint is only shifted and scaled while the camera moves. */
const SMOOTH_MILLISECONDS = 14;

export class Layer {
  canvas = document.createElement("canvas");
  /** @type {unknown[]} */
  contents = [];
  /** @type {Viewport | null} */
  paintedFor = null;
  milliseconds = 0;

  /**
   * @param {CanvasRenderingContext2D} target @param {Viewport} viewport @param {Surface} surface
   * @param {boolean} isMoving
   * @param {unknown[]} contents Everything but the camera and the surface that `paint` depends on.
   * @param {(context: CanvasRenderingContext2D) => void} paint
   */
  draw(target, viewport, surface, isMoving, contents, paint) {
    if (surface.isVector) {
      target.save();
      paint(target);
      return target.restore();
    }
    const { width, height, scale, originX, originY } = viewport;
    const now = [...contents, viewport.network, width, height, surface.density, surface.ink];
    let before = this.paintedFor;
    const hasMoved = before?.scale !== scale || before.originX !== originX || before.originY !== originY;
    const canWait = isMoving && this.milliseconds > SMOOTH_MILLISECONDS;
    if (!before || !isSameList(now, this.contents) || (hasMoved && !canWait)) {
      this.repaint(viewport, surface.density, paint);
      this.contents = now;
      before = viewport;
    }
    const factor = scale / before.scale;
    const [left, top] = [originX - before.originX * factor, originY - before.originY * factor];
    const stretch = factor / surface.density;
    target.drawImage(this.canvas, left, top, this.canvas.width * stretch, this.canvas.height * stretch);
  }

  /** @param {Viewport} viewport @param {number} density @param {(context: CanvasRenderingContext2D) => void} paint */
  repaint(viewport, density, paint) {
    const start = performance.now();
    const [width, height] = [viewport.width, viewport.height].map((size) => Math.max(1, Math.round(size * density)));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    // Painted in memory, where its time can be measured and dots are written pixel by pixel.
    this.canvas.getContext("2d", { willReadFrequently: true });
    const context = contextOf(this.canvas);
    context.reset();
    context.scale(density, density);
    paint(context);
    context.getImageData(0, 0, 1, 1); // waits for the painting
    this.paintedFor = viewport;
    this.milliseconds = performance.now() - start;
  }
}
