// Zooming, panning and flying to a part of the network.

import { clamp, prefersCalm } from "./dom.js";

const FLIGHT_MILLISECONDS = 550;
/** After this long without a move, slow layers are painted afresh. */
const REST_MILLISECONDS = 140;

/** @implements {Camera} */
export class MovingCamera {
  zoom = 1;
  /** @type {Point} */
  center = [0, 0];
  mostZoom = 60;
  isMoving = false;
  /** @type {{goal: Camera} | null} */
  flight = null;
  restTimer = 0;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
  }

  /** Where it is, or will be after its flight. @returns {Camera} */
  get goal() {
    return this.flight?.goal ?? { zoom: this.zoom, center: this.center };
  }

  /** @param {Camera} camera */
  jumpTo({ zoom, center }) {
    Object.assign(this, { zoom, center, flight: null, isMoving: false });
    this.onMove();
  }

  /** One of many small moves. @param {Camera} camera @param {{goal: Camera} | null} flight */
  slideTo(camera, flight = null) {
    this.jumpTo(camera);
    Object.assign(this, { flight, isMoving: true });
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => this.flight || this.jumpTo(this), REST_MILLISECONDS);
  }

  /** @param {number} factor @param {Point} around @returns {Camera} */
  zoomed(factor, around = this.center) {
    const zoom = clamp(this.zoom * factor, 0.5, this.mostZoom);
    const [x, y] = this.center.map((value, axis) => around[axis] + ((value - around[axis]) * this.zoom) / zoom);
    return { zoom, center: [x, y] };
  }

  /** @param {Camera} goal */
  flyTo(goal) {
    if (prefersCalm()) return this.jumpTo(goal);
    const flight = { goal, zoom: this.zoom, center: this.center, start: performance.now() };
    this.flight = flight;
    const tick = () => {
      if (this.flight !== flight) return;
      const done = (performance.now() - flight.start) / FLIGHT_MILLISECONDS;
      if (done >= 1) return this.jumpTo(goal);
      // The width in sight changes evenly, so that the goal never leaves it.
      const eased = 1 - (1 - done) ** 3;
      const between = (/** @type {number} */ from, /** @type {number} */ to) => from + (to - from) * eased;
      const [x, y] = flight.center.map((value, axis) => between(value, goal.center[axis]));
      this.slideTo({ zoom: 1 / between(1 / flight.zoom, 1 / goal.zoom), center: [x, y] }, flight);
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }
}
