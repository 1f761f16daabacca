// A slider that reports while it moves. Streamlit's own wait for the release.

import { Outbox } from "../live/actions.js";
import { CurveFeed, writeText } from "./control.js";
import { listenWhileShown } from "./lifetime.js";
import { drawCurve } from "./slider_curve.js";
/** @import { ControlData } from "./control.js" */

// A run that takes longer than this gives way to the newest value.
const PATIENCE_MILLISECONDS = 1200;

/**
 * `stride` is the gap between values, if they are evenly spaced.
 * @typedef {ControlData<number> & {stride: number | null}} SliderData
 */

class Slider {
  movedAt = 0;
  isPressed = false;
  isUnfinished = false;
  /** The move whose run has not been drawn yet. */
  awaited = 0;
  timer = 0;

  /** @param {HTMLElement} root @param {Mount<SliderData>} mount */
  constructor(root, mount) {
    this.root = root;
    this.mount = mount;
    this.outbox = Outbox.of(mount);
    this.input = /** @type {HTMLInputElement} */ (root.querySelector("input"));
    this.feed = new CurveFeed(root, (curve) => drawCurve(root, curve, this.mount.data));
    this.input.oninput = () => this.move();
    this.input.onpointerdown = this.input.onkeydown = () => {
      this.isPressed = true;
    };
    this.input.onchange = () => this.isPressed || this.release();
    for (const ending of ["pointerup", "pointercancel", "touchend", "keyup", "blur"]) {
      this.input.addEventListener(ending, () => this.release());
    }
  }

  /** Evenly spaced values are the input's own. Others are known to it by their place. */
  get scale() {
    const { values, stride } = this.mount.data;
    return stride ? { min: values[0], step: stride } : { min: 0, step: 1 };
  }

  get index() {
    return Math.round((this.input.valueAsNumber - this.scale.min) / this.scale.step);
  }

  /** @param {Mount<SliderData>} mount */
  receive(mount) {
    this.outbox = Outbox.of(mount);
    const isAhead = this.isUnfinished || this.outbox.isWaiting;
    if (isAhead && this.input.ariaLabel) return;
    this.mount = mount;
    const { label, help, values, stride, index } = mount.data;
    const [max, value] = stride ? [values.at(-1), values[index]] : [values.length - 1, index];
    Object.assign(this.input, this.scale, { max, value, ariaLabel: label });
    writeText(this.root, "label", label);
    writeText(this.root, "#help", help);
    this.showValue();
    this.feed.follow(mount.data);
  }

  showValue() {
    const { values, texts } = this.mount.data;
    writeText(this.root, ".value", texts[this.index]);
    this.input.ariaValueText = texts[this.index];
    this.input.ariaValueNow = this.input.value;
    this.input.style.setProperty("--filled", `calc(8px + (100% - 16px) * ${this.index / (values.length - 1)})`);
  }

  stamp() {
    this.movedAt = performance.timeOrigin + performance.now();
  }

  move() {
    this.isUnfinished = true;
    this.stamp();
    this.showValue();
    const { name, values } = this.mount.data;
    // A page that previews moves by itself cancels this event, and is rerun only on release.
    const detail = { name, value: values[this.index], at: this.movedAt };
    if (dispatchEvent(new CustomEvent("mlviz:move", { detail, cancelable: true })) && !this.awaited) this.send();
  }

  release() {
    this.isPressed = false;
    if (!this.isUnfinished) return;
    this.isUnfinished = false;
    this.stamp();
    this.send();
  }

  send() {
    const at = this.movedAt;
    this.awaited = at;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.onDrawn(at), PATIENCE_MILLISECONDS);
    this.outbox.send({ value: this.mount.data.values[this.index], at, isHeld: this.isUnfinished }, true);
  }

  /** One move is on its way at a time, and the newest waits. @param {number} at */
  onDrawn(at) {
    if (!this.awaited || at < this.awaited) return;
    this.awaited = 0;
    if (this.isUnfinished && this.movedAt > at) this.send();
  }
}

/** @param {Mount<SliderData>} mount */
export default function (mount) {
  const root = /** @type {HTMLElement & {slider?: Slider}} */ (mount.parentElement.querySelector(".slider"));
  if (!root.slider) {
    root.slider = new Slider(root, mount);
    listenWhileShown(root, "mlviz:drawn", ({ detail }) => root.slider?.onDrawn(detail));
  }
  root.slider.receive(mount);
}
