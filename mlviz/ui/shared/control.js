// What sliders and open menus have in common: their data, and the curve that the page measures for each.

import { Channel } from "../live/channel.js";
import { listenWhileShown } from "./lifetime.js";

/**
 * @template Value
 * @typedef {object} ControlData
 * @property {string} name
 * @property {string} label
 * @property {string} help
 * @property {Value[]} values
 * @property {string[]} texts
 * @property {number} index
 * @property {{token: string, topic: string} | null} curve
 */

/**
 * Heights are on the scale that all controls share, from 0 to 1. Those of very poor values are below 0.
 * @typedef {{value: number | string, height: number, text: string}} CurvePoint
 *
 * @typedef {object} ControlCurve
 * @property {CurvePoint[]} points
 * @property {CurvePoint[]} ghost The baseline's.
 * @property {number} level The height of the present figure.
 * @property {number | null} best A place in `points`.
 * @property {string} gain What the best value would add, if anything.
 * @property {string} summary
 * @property {boolean} isOutdated
 * @property {number} movedAt The last move that it was measured for.
 */

/** @param {HTMLElement} root @param {string} selector @param {string} textContent */
export function writeText(root, selector, textContent) {
  Object.assign(root.querySelector(selector) ?? {}, { textContent });
}

/** Has a control's curve drawn, and fades it once another control has moved. */
export class CurveFeed {
  name = "";
  token = "";
  otherMovedAt = 0;
  /** @type {ControlCurve | null} */
  curve = null;

  /** @param {HTMLElement} root @param {(curve: ControlCurve | null) => void} draw */
  constructor(root, draw) {
    this.root = root;
    this.draw = draw;
    listenWhileShown(root, "mlviz:move", ({ detail }) => {
      if (detail.name !== this.name) this.otherMovedAt = detail.at;
      this.fade();
    });
  }

  /** @param {ControlData<unknown>} data */
  follow({ name, curve: source }) {
    this.name = name;
    this.root.classList.toggle("has-curve", Boolean(source));
    if (!source) return;
    if (source.token !== this.token) this.otherMovedAt = 0; // a restarted server knows of no moves
    this.token = source.token;
    Channel.of(source.token).listen(source.topic, (/** @type {ControlCurve | null} */ curve) => {
      this.curve = curve;
      this.draw(curve);
      writeText(this.root, "#summary", curve?.summary ?? "");
      this.fade();
    });
  }

  fade() {
    const { curve, root } = this;
    const isOutdated = Boolean(curve && (curve.isOutdated || curve.movedAt < this.otherMovedAt));
    root.classList.toggle("is-outdated", isOutdated);
    root.classList.toggle("is-measured", Boolean(curve) && !isOutdated);
  }
}
