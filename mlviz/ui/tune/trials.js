// A search's trials as parallel coordinates. A drag along an axis filters them, and a click on one adopts it.

import { clamp, element, part } from "../../figures/player/dom.js";
import { Outbox } from "../live/actions.js";

/**
 * Heights run from 0 to 1, with one for each trial. Null is for a trial in which the parameter had no effect.
 * @typedef {object} Axis
 * @property {string} name
 * @property {string} title
 * @property {string} help
 * @property {{height: number, text: string}[]} ticks
 * @property {(number | null)[]} heights
 * @property {string[]} texts
 *
 * @typedef {object} Coordinates
 * @property {Axis[]} axes The score's comes last.
 * @property {number[]} numbers What each trial is called.
 * @property {number[]} ranking Places in those lists, the best first.
 * @property {number | null} used The number of the trial whose values are in use.
 * @property {string} study Filters last as long as this stays the same.
 */

const NO_EFFECT = -0.15;
const MOST_LISTED = 5;
/** A shorter drag is a click. */
const LEAST_DRAG = 0.02;

/** @param {string} tag @param {Record<string, string>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** @param {number} height */
function fromTop(height) {
  return `${100 * (1 - height)}%`;
}

class Trials {
  /** By the axis's name, the lowest and highest height that pass. @type {Map<string, number[]>} */
  brushes = new Map();
  /** By place. @type {Map<number, Element>} */
  lines = new Map();
  drawnAxes = "";
  study = "";
  hasDragged = false;

  /** @param {HTMLElement} root @param {Mount<Coordinates>} mount */
  constructor(root, mount) {
    this.root = root;
    this.mount = mount;
    part(root, ".clear").onclick = () => {
      this.brushes.clear();
      this.filter();
    };
  }

  /** @param {Mount<Coordinates>} mount */
  receive(mount) {
    this.mount = mount;
    Outbox.of(mount);
    if (mount.data.study !== this.study) this.brushes.clear();
    this.study = mount.data.study;
    this.drawAxes();
    this.drawLines();
    this.filter();
  }

  drawAxes() {
    const { axes } = this.mount.data;
    const outline = JSON.stringify(axes.map(({ name, ticks, heights }) => [name, ticks, heights.includes(null)]));
    if (outline === this.drawnAxes) return;
    this.drawnAxes = outline;
    this.root.style.setProperty("--axes", `${axes.length}`);
    part(this.root, ".axes").replaceChildren(...axes.map((axis) => this.axisElement(axis)));
  }

  /** @param {Axis} axis @returns {HTMLElement} */
  axisElement({ name, title, help, ticks, heights }) {
    const track = element("div", { className: "track" });
    track.dataset.axis = name;
    track.onpointerdown = (event) => this.startBrush(name, track, event);
    const all = heights.includes(null) ? [...ticks, { height: NO_EFFECT, text: "no effect" }] : ticks;
    const reach = 0.4 / Math.max(ticks.length - 1, 1);
    for (const { height, text } of all) {
      const tick = element("button", {
        className: "tick",
        textContent: text,
        title: `Only trials with ${title} here.`,
      });
      Object.assign(tick.style, { top: fromTop(height) });
      tick.dataset.height = `${height}`;
      const range =
        height < 0 ? [height - 0.05, height + 0.05] : [Math.max(-0.02, height - reach), Math.min(1.02, height + reach)];
      tick.onclick = (event) => (event.detail && this.hasDragged) || this.toggle(name, range);
      track.append(tick);
    }
    track.prepend(element("div", { className: "brush" }));
    return element("div", { className: "axis" }, element("b", { textContent: title, title: help }), track);
  }

  /** @param {string} name @param {number[]} range */
  toggle(name, range) {
    if (this.brushes.get(name)?.join() === range.join()) this.brushes.delete(name);
    else this.brushes.set(name, range);
    this.filter();
  }

  /** It listens to the window, since new trials may redraw the axes in the middle of a drag.
   * @param {string} name @param {HTMLElement} track @param {PointerEvent} press */
  startBrush(name, track, press) {
    const { top, height } = track.getBoundingClientRect();
    const heightAt = (/** @type {PointerEvent} */ event) => clamp(1 - (event.clientY - top) / height, -0.2, 1.02);
    const start = heightAt(press);
    const stop = new AbortController();
    this.hasDragged = false;
    /** @param {PointerEvent} event */
    const drag = (event) => {
      this.hasDragged ||= Math.abs(heightAt(event) - start) > LEAST_DRAG;
      if (!this.hasDragged) return;
      this.brushes.set(name, [Math.min(start, heightAt(event)), Math.max(start, heightAt(event))]);
      this.filter();
    };
    /** @param {PointerEvent} event */
    const end = (event) => {
      stop.abort();
      const isClickOnTrack = !this.hasDragged && event.composedPath()[0] === track;
      if (isClickOnTrack && this.brushes.delete(name)) this.filter();
    };
    addEventListener("pointermove", drag, { signal: stop.signal });
    addEventListener("pointerup", end, { signal: stop.signal });
    addEventListener("pointercancel", end, { signal: stop.signal });
  }

  drawLines() {
    const { axes, ranking, numbers, used } = this.mount.data;
    this.lines.clear();
    // The best are drawn last, on top.
    for (const [rank, place] of [...ranking.entries()].reverse()) {
      const corners = axes.map(
        ({ heights }, column) => `${(column + 0.5) / axes.length} ${1 - (heights[place] ?? NO_EFFECT)}`,
      );
      const d = `M${corners.join("L")}`;
      const strength = (1 - rank / ranking.length) ** 3;
      const line = shape("g", { style: `--strength: ${strength}; --merit: ${100 * strength}%` });
      line.classList.toggle("is-best", rank === 0);
      line.classList.toggle("is-used", numbers[place] === used);
      line.append(shape("path", { class: "drawn", d }), shape("path", { class: "reach", d }));
      this.follow(line, place);
      line.addEventListener("click", () => this.adopt(place));
      this.lines.set(place, line);
    }
    part(this.root, "svg").replaceChildren(...this.lines.values());
  }

  /** Have the pointer on an element single out a trial. @param {Element} target @param {number} place */
  follow(target, place) {
    target.addEventListener("pointerenter", () => this.hover(place));
    target.addEventListener("pointerleave", () => this.hover(-1));
  }

  /** @param {number} hovered */
  hover(hovered) {
    const { axes, numbers } = this.mount.data;
    for (const [place, line] of this.lines) line.classList.toggle("is-hovered", place === hovered);
    const text = `Trial ${numbers[hovered]} scores ${axes.at(-1)?.texts[hovered]}. A click puts its values in use.`;
    part(this.root, ".hovered").textContent = hovered < 0 ? "" : text;
  }

  /** @param {number} place */
  adopt(place) {
    const { numbers, study } = this.mount.data;
    Outbox.of(this.mount).send({ number: numbers[place], study }, true);
  }

  /** @param {number} place */
  passes(place) {
    return this.mount.data.axes.every(({ name, heights }) => {
      const [low, high] = this.brushes.get(name) ?? [-Infinity, Infinity];
      const height = heights[place] ?? NO_EFFECT;
      return low <= height && height <= high;
    });
  }

  filter() {
    const { ranking } = this.mount.data;
    const passing = ranking.filter((place) => this.passes(place));
    for (const [place, line] of this.lines) line.classList.toggle("is-out", !this.passes(place));
    for (const track of this.root.querySelectorAll(".track")) this.showBrush(/** @type {HTMLElement} */ (track));
    const all = `${ranking.length} ${ranking.length === 1 ? "trial" : "trials"}`;
    part(this.root, ".count").textContent = this.brushes.size ? `${passing.length} of ${all}` : all;
    part(this.root, ".clear").hidden = !this.brushes.size;
    this.list(passing.slice(0, MOST_LISTED));
  }

  /** @param {HTMLElement} track */
  showBrush(track) {
    const [low, high] = this.brushes.get(track.dataset.axis ?? "") ?? [Number.NaN, Number.NaN];
    const brush = part(track, ".brush");
    brush.hidden = Number.isNaN(low);
    Object.assign(brush.style, { top: fromTop(high), height: `${100 * (high - low)}%` });
    for (const tick of track.querySelectorAll("button")) {
      const height = Number(tick.dataset.height);
      tick.ariaPressed = `${low <= height && height <= high}`;
    }
  }

  /** @param {number[]} places */
  list(places) {
    const { axes, numbers, used } = this.mount.data;
    const columns = [...axes.slice(-1), ...axes.slice(0, -1)];
    const headings = ["Trial", ...columns.map(({ title }) => title)];
    const head = element("tr", {}, ...headings.map((textContent) => element("th", { textContent, scope: "col" })));
    part(this.root, "thead").replaceChildren(head);
    const rows = places.map((place) => {
      const isUsed = numbers[place] === used;
      const use = element("button", { textContent: isUsed ? `${numbers[place]} is in use` : `Use ${numbers[place]}` });
      Object.assign(use, { disabled: isUsed, title: "Put this trial's values in use on every page." });
      use.onclick = () => this.adopt(place);
      const cells = columns.map(({ texts }) => element("td", { textContent: texts[place] || "–" }));
      const row = element("tr", {}, element("td", {}, use), ...cells);
      this.follow(row, place);
      return row;
    });
    part(this.root, "tbody").replaceChildren(...rows);
  }
}

/** @param {Mount<Coordinates>} mount */
export default function (mount) {
  const root = /** @type {HTMLElement & {trials?: Trials}} */ (mount.parentElement.querySelector(".trials"));
  root.trials ??= new Trials(root, mount);
  root.trials.receive(mount);
}
