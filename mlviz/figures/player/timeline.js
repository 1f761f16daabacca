// Which step is shown, and playing through them.

import { clamp } from "./dom.js";

const STEP_MILLISECONDS = 450;

export class Timeline {
  /** Fractional while playing. */
  time = 0;
  /** The last step there is, or was before the parameters moved. */
  last = 0;
  /** The last step that has arrived. */
  newest = 0;
  isComplete = false;
  /** @type {object | null} */
  run = null;

  /** @param {() => void} onTick @param {() => void} onEnd */
  constructor(onTick, onEnd) {
    this.onTick = onTick;
    this.onEnd = onEnd;
  }

  get isPlaying() {
    return this.run !== null;
  }

  /** @param {Panel[]} panels */
  receive(panels) {
    const hasEnded = panels.every((panel) => panel.hasEnded);
    this.newest = Math.max(0, ...panels.map(({ frames }) => frames.length - 1));
    this.last = hasEnded ? this.newest : Math.max(this.last, this.newest);
    this.isComplete = hasEnded && panels.every(({ frames }) => frames.every(Boolean));
  }

  /** Stay at a step, or with null, at the end. @param {number | null} step */
  rest(step) {
    this.run = null;
    this.time = clamp(step ?? Infinity, 0, this.newest);
  }

  /** @param {number} from @param {() => boolean} glides Whether there is time to draw between the steps. */
  play(from, glides) {
    const run = { clock: from, at: performance.now() };
    Object.assign(this, { run, time: from });
    /** @param {number} now */
    const tick = (now) => {
      if (this.run !== run) return;
      // A long run plays faster, and a slow frame skips no step.
      const pace = Math.max(1, this.last / 20) / STEP_MILLISECONDS;
      run.clock = Math.min(run.clock + clamp((now - run.at) * pace, 0, 1), this.newest);
      run.at = now;
      if (run.clock === this.newest) return this.onEnd();
      this.time = glides() ? run.clock : Math.floor(run.clock);
      this.onTick();
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }
}
