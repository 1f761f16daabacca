// A menu whose choices are all in sight, each with the figure that it leads to.

import { clamp, part } from "../../figures/player/dom.js";
import { Outbox } from "../live/actions.js";
import { CurveFeed, writeText } from "./control.js";
/** @import { ControlCurve, ControlData } from "./control.js" */

class Menu {
  /** @param {HTMLElement} root @param {Mount<ControlData<string>>} mount */
  constructor(root, mount) {
    this.root = root;
    this.mount = mount;
    this.feed = new CurveFeed(root, (curve) => this.showFigures(curve));
  }

  get inputs() {
    return [...this.root.querySelectorAll("input")];
  }

  /** @param {Mount<ControlData<string>>} mount */
  receive(mount) {
    this.mount = mount;
    const { label, help, values, texts, index } = mount.data;
    writeText(this.root, "#title", label);
    writeText(this.root, "#help", help);
    // Rows that stay keep the keyboard's focus.
    if (this.inputs.map(({ value }) => value).join() !== values.join())
      this.root
        .querySelector(".choices")
        ?.replaceChildren(...values.map((value, place) => this.row(value, texts[place])));
    if (!Outbox.of(mount).isWaiting) this.inputs[index].checked = true;
    this.feed.follow(mount.data);
  }

  /** @param {string} value @param {string} textContent */
  row(value, textContent) {
    const template = /** @type {HTMLTemplateElement} */ (this.root.querySelector("template"));
    const row = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    Object.assign(part(row, "input"), { value, onchange: () => this.pick(value) });
    writeText(row, ".title", textContent);
    return row;
  }

  /** It counts as a slider's move and its release. @param {string} value */
  pick(value) {
    const at = performance.timeOrigin + performance.now();
    dispatchEvent(
      new CustomEvent("mlviz:move", { detail: { name: this.mount.data.name, value, at }, cancelable: true }),
    );
    Outbox.of(this.mount).send({ value, at: at + 1, isHeld: false }, true);
  }

  /** @param {ControlCurve | null} curve */
  showFigures(curve) {
    for (const input of this.inputs) {
      const row = /** @type {HTMLElement} */ (input.parentElement);
      const point = curve?.points.find(({ value }) => value === input.value);
      writeText(row, ".figure", point?.text ?? "");
      row.classList.toggle("is-best", Boolean(point) && point === curve?.points[curve.best ?? -1]);
      row.querySelector(".bar")?.setAttribute("style", `width: ${100 * clamp(point?.height ?? 0, 0, 1)}%`);
    }
  }
}

/** @param {Mount<ControlData<string>>} mount */
export default function (mount) {
  const root = /** @type {HTMLElement & {menu?: Menu}} */ (mount.parentElement.querySelector(".menu"));
  root.menu ??= new Menu(root, mount);
  root.menu.receive(mount);
}
