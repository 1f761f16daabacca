// An exported lesson. It shows results that site.py computed beforehand, and computes nothing itself.

import { part } from "../../figures/player/dom.js";
import { Player } from "../../figures/player/player.js";
import { storage } from "../../figures/player/storage.js";
import { Unpacker } from "../../figures/player/wire.js";

/**
 * @typedef {{name: string, values: string[], texts: string[], usual: number}} LessonControl
 * @typedef {{answerKey: string, view: View | null, controls: LessonControl[], packetOf: number[], packets: string[]}} Carried
 *
 * @typedef {object} LessonState One position of the controls. A list of texts has HTML for each step.
 * @property {Scene | null} scene
 * @property {number} height
 * @property {string[]} beside
 * @property {string[]} row
 * @property {Record<number, string[]>} ofNode
 * @property {number | null} usualNode
 * @property {{data: object[], layout: object}[]} charts
 * @property {string} remark
 * @property {Record<string, string>} verdicts
 * @property {boolean[]} offered
 */

const ANSWERS_KEY = "mlviz-answers";
/** A phone's browser allows only so many changes of the address a second. */
const ADDRESS_MILLISECONDS = 200;

/** @param {string} packet @returns {Promise<LessonState>} */
async function unpackState(packet) {
  const bytes = Uint8Array.from(atob(packet), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Unpacker().unpack(await new Response(stream).arrayBuffer());
}

/** @returns {Record<string, string>} */
function keptAnswers() {
  return JSON.parse(storage("localStorage").getItem(ANSWERS_KEY) ?? "{}");
}

class LessonPage {
  /** @type {LessonState | undefined} */
  state;
  /** @type {Player | undefined} */
  player;
  /** The HTML in each place, so that an unchanged figure is not drawn again. @type {Map<string, string>} */
  filled = new Map();
  addressTimer = 0;

  /** @param {Carried} carried */
  constructor(carried) {
    this.carried = carried;
    this.boxes = [...document.querySelectorAll("main .control")];
    const address = new URLSearchParams(location.hash.slice(1));
    /** Where each control stands among its values. */
    this.places = carried.controls.map(({ name, values, usual }) => {
      const place = values.indexOf(address.get(name) ?? "");
      return place < 0 ? usual : place;
    });
    this.boxes.forEach((box, number) => {
      box.addEventListener("input", ({ target }) => this.move(number, target));
    });
    for (const choice of document.querySelectorAll(".choices button")) {
      choice.addEventListener("click", () => this.answer(choice.getAttribute("value") ?? undefined));
    }
    part(document, ".again").onclick = () => this.answer(undefined);
    this.update();
  }

  /** @param {number} number @param {EventTarget | null} input */
  move(number, input) {
    const { values } = this.carried.controls[number];
    if (input instanceof HTMLSelectElement) {
      this.places[number] = input.selectedIndex;
    } else if (input instanceof HTMLInputElement && input.type === "checkbox") {
      const digits = [...values[this.places[number]]];
      digits[Number(input.value)] = input.checked ? "1" : "0";
      this.places[number] = values.indexOf(digits.join(""));
    } else if (input instanceof HTMLInputElement) {
      this.places[number] = input.valueAsNumber;
    }
    this.player?.stopPlaying();
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), ADDRESS_MILLISECONDS);
    this.update();
  }

  writeAddress() {
    const entries = this.carried.controls.map(({ name, values }, number) => [name, values[this.places[number]]]);
    history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
  }

  get packetNumber() {
    const { controls, packetOf } = this.carried;
    return packetOf[controls.reduce((before, { values }, number) => before * values.length + this.places[number], 0)];
  }

  async update() {
    this.showControls();
    const wanted = this.packetNumber;
    const state = await unpackState(this.carried.packets[wanted]);
    if (wanted !== this.packetNumber) return;
    this.state = state;
    this.boxes.forEach((box, number) => {
      box.toggleAttribute("hidden", !state.offered[number]);
    });
    part(document, ".remark").textContent = state.remark;
    this.showAnswer(state);
    this.showCharts(state);
    if (state.scene) this.showScene(state.scene, state.height);
    this.showFigures();
    document.body.dataset.packet = `${wanted}`;
  }

  showControls() {
    this.carried.controls.forEach(({ values, texts }, number) => {
      const place = this.places[number];
      for (const input of this.boxes[number].querySelectorAll("input")) {
        if (input.type === "checkbox") input.checked = values[place][Number(input.value)] === "1";
        else Object.assign(input, { value: `${place}`, ariaValueText: texts[place] });
      }
      for (const menu of this.boxes[number].querySelectorAll("select")) menu.selectedIndex = place;
      for (const output of this.boxes[number].querySelectorAll("output")) output.value = texts[place];
    });
  }

  /** @param {Scene} scene @param {number} height */
  showScene(scene, height) {
    const root = part(document, ".player");
    root.style.setProperty("--height", `${height}px`);
    if (this.player) return this.player.show(scene);
    this.player = new Player(root, scene, this.carried.view ?? undefined);
    this.player.onDrawn = () => this.showFigures();
    Object.assign(root, { player: this.player });
  }

  /** Those of the player's step and its picked node. */
  showFigures() {
    const { state, player } = this;
    if (!state) return;
    const step = Math.round(player?.timeline.time ?? 0);
    const hasEnded = !player || step >= player.timeline.last;
    /** @param {string[]} versions */
    const now = (versions = []) => (hasEnded ? null : versions[step]) ?? versions.at(-1) ?? "";
    if (player) this.fill(".beside", now(state.beside));
    this.fill(".row", now(state.row));
    this.fill(".of-node", now(state.ofNode[player?.view.node ?? state.usualNode ?? -1]));
  }

  /** site.py has escaped whatever comes from data or from a teacher. @param {string} selector @param {string} html */
  fill(selector, html) {
    if (this.filled.get(selector) === html) return;
    this.filled.set(selector, html);
    part(document, selector).innerHTML = html;
  }

  /** @param {LessonState} state */
  showCharts({ charts }) {
    const holder = part(document, ".charts");
    while (holder.children.length < charts.length) holder.append(document.createElement("div"));
    const { color, fontFamily: family } = getComputedStyle(holder);
    const theme = { font: { color, family, size: 14 }, paper_bgcolor: "transparent", plot_bgcolor: "transparent" };
    const options = { responsive: true, displayModeBar: false };
    charts.forEach(({ data, layout }, number) => {
      Reflect.get(window, "Plotly").react(holder.children[number], data, { ...layout, ...theme }, options);
    });
  }

  /** @param {string | undefined} choice */
  answer(choice) {
    storage("localStorage").setItem(
      ANSWERS_KEY,
      JSON.stringify({ ...keptAnswers(), [this.carried.answerKey]: choice }),
    );
    if (this.state) this.showAnswer(this.state);
    part(document, choice === undefined ? ".choices button" : ".answer").focus();
  }

  /** @param {LessonState} state */
  showAnswer({ verdicts }) {
    const said = keptAnswers()[this.carried.answerKey];
    const isAnswered = Object.hasOwn(verdicts, said);
    this.fill(".answer", isAnswered ? verdicts[said] : "");
    part(document, ".choices").hidden = isAnswered;
    part(document, ".again").hidden = !isAnswered;
  }
}

new LessonPage(JSON.parse(part(document, "#lesson").textContent ?? ""));
