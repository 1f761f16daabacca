// Draws the card on the desk, and holds what is ticked and typed on it.

import { chip, element, neighborRow } from "./neighbors.js";
import { Ticks } from "./ticks.js";

/** @typedef {import("./ticks.js").Label} Label @typedef {import("./deck.js").Deck} Deck */

const NUMBERED_LABELS = 9;

/** @param {Element} root @param {string} name */
export function partOf(root, name) {
  return /** @type {HTMLButtonElement & HTMLInputElement} */ (root.querySelector(`[data-part=${name}]`));
}

export class CardView {
  ticks = new Ticks([], null, false);
  /** Tells the card that the ticks are on. */
  subject = "";
  /** What each part was last drawn from. Drawing it again would lose a click or a selection. @type {Map<string, string>} */
  drawn = new Map();

  /** @param {HTMLElement} root @param {Deck} deck @param {(node: number) => void} onPick */
  constructor(root, deck, onPick) {
    this.root = root;
    this.deck = deck;
    this.onPick = onPick;
    this.typed = this.part("typed");
    this.typed.oninput = () => this.showTicks();
    this.part("labels").onmouseleave = () => this.showEvidence();
  }

  /** @param {string} name */
  part(name) {
    return partOf(this.root, name);
  }

  get isTyping() {
    return document.activeElement === this.typed;
  }

  get isBegun() {
    return this.isTyping || this.ticks.isChanged || this.typed.value !== "";
  }

  /** @param {string} name @param {unknown} content @param {(part: HTMLElement) => void} draw */
  drawIfChanged(name, content, draw) {
    const text = JSON.stringify(content ?? null);
    if (this.drawn.get(name) !== text) draw(this.part(name));
    this.drawn.set(name, text);
  }

  /** Ticks and typing outlive a redraw of the same card, but not this. */
  forgetTicks() {
    this.subject = "";
  }

  show() {
    const { card, names, state } = this.deck;
    const subject = `${state.queue} ${card?.node}`;
    const isSame = subject === this.subject;
    const earlier = this.ticks;
    this.subject = subject;
    this.ticks = new Ticks(this.offeredLabels(), card?.current ?? null, state.takesOne);
    if (isSame && earlier.isChanged) {
      this.ticks.names = null;
      if (earlier.names) this.ticks.add(earlier.names);
    }
    if (!isSame) {
      this.typed.value = "";
      this.typed.blur();
      for (const pane of this.root.querySelectorAll("[role=group]")) pane.scrollTop = 0;
    }
    this.part("name").textContent = card?.name ?? "";
    this.part("status").textContent = card?.status ?? "";
    this.drawIfChanged("names", names, (list) =>
      list.replaceChildren(...names.map((value) => element("option", { value }))),
    );
    this.drawIfChanged("row", card?.row, (row) => {
      row.innerHTML = card?.row ?? "";
    });
    this.showDetails();
    this.showLabels();
    if (!isSame || !this.part("labels").matches(":hover")) this.showEvidence();
  }

  /** The card's own, and while numbers are left, those that were typed after it was sent. */
  offeredLabels() {
    const labels = this.deck.card?.labels ?? [];
    const room = Math.max(NUMBERED_LABELS - labels.length, 0);
    const newer = room ? this.deck.names.filter((name) => !labels.some((label) => label.name === name)) : [];
    return [...labels, ...newer.slice(0, room).map(Ticks.unscored)];
  }

  showDetails() {
    const { card, state } = this.deck;
    const details = card?.details;
    const neighbors = details?.neighborhood.nodes ?? [];
    const onPick = state.isBlind ? null : this.onPick;
    this.part("summary").textContent = details?.neighborhood.summary ?? "loading…";
    this.part("remark").textContent = details?.remark ?? "Loading…";
    this.part("evidenceHint").hidden = Object.keys(details?.evidence ?? {}).length < 2;
    this.drawIfChanged("neighbors", [neighbors, state.isBlind], (list) =>
      list.replaceChildren(...neighbors.map((each) => neighborRow(each, onPick))),
    );
  }

  showLabels() {
    const { labels, current } = this.ticks;
    this.drawIfChanged("labels", [labels, current, this.deck.names.length], (list) => {
      const rows = labels.map((label, place) => this.labelRow(label, place < NUMBERED_LABELS ? `${place + 1}` : ""));
      list.replaceChildren(...rows, this.labelRow(null, "0"));
    });
    this.showTicks();
  }

  /** @param {Label | null} label @param {string} key */
  labelRow(label, key) {
    const name = label?.name ?? null;
    const box = element("input", { type: "checkbox", "aria-label": name ?? "No label" });
    const row = element("label", { title: name ?? "This node has none of the labels." });
    const words = element("span", { class: "desk-words" }, label ? chip(label) : element("i", {}, "No label"));
    row.append(element("kbd", {}, key), box, words);
    if (label?.isPredicted && !this.ticks.current?.includes(label.name)) words.append(element("em", {}, "suggested"));
    if (label && !this.deck.names.includes(label.name)) words.append(element("em", {}, "new"));
    if (label?.score !== undefined) {
      const share = `--share: ${Math.min(label.score, 1)}`;
      row.append(element("span", { class: "desk-score", style: share }, label.score.toFixed(2)));
    }
    box.addEventListener("change", () => this.toggle(name));
    for (const type of ["mousemove", "focusin"]) row.addEventListener(type, () => this.showEvidence(label));
    return row;
  }

  /** @param {string | null} name */
  toggle(name) {
    this.ticks.toggle(name);
    this.showTicks();
  }

  /** @param {boolean} keepsText Whether to tick what was typed. */
  endTyping(keepsText) {
    if (keepsText) this.ticks.addTyped(this.typed.value, this.deck.names);
    this.typed.value = "";
    this.typed.blur();
    this.showLabels();
  }

  showTicks() {
    const { ticks } = this;
    for (const [place, box] of [...this.part("labels").querySelectorAll("input")].entries()) {
      box.checked = ticks.has(ticks.labels[place]?.name ?? null);
    }
    const isAsItWas = ticks.current && !ticks.isChanged && !this.typed.value.trim();
    const agree = this.deck.card?.isKnown ? "Confirm" : "Accept";
    this.part("save").children[0].textContent = isAsItWas ? agree : "Save labels";
  }

  /** Of one label, or else of the predicted ones. @param {Label | null} [pointed] */
  showEvidence(pointed) {
    const { labels } = this.ticks;
    const evidence = new Map(Object.entries(this.deck.card?.details?.evidence ?? {}));
    const predicted = labels.filter((label) => label.isPredicted);
    const usual = predicted.length ? predicted : labels.slice(0, 1);
    const shown = pointed && evidence.has(pointed.name) ? [pointed] : usual;
    const html = shown.map((label) => evidence.get(label.name) ?? "").join("");
    this.drawIfChanged("evidence", html, (pane) => {
      pane.innerHTML = html;
    });
  }
}
