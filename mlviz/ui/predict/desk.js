// The review desk. It shows the next node only once the server has written the last edit.

import { Outbox } from "../live/actions.js";
import { chip, element, neighborhood } from "./neighbors.js";
import { Ticks } from "./ticks.js";

/**
 * @typedef {import("./ticks.js").Label} Label
 * @typedef {{
 *   node: number, name: string, status: string, isKnown: boolean, current: string[] | null, labels: Label[],
 *   remark: string, row: string, neighborhood: {summary: string, nodes: import("./neighbors.js").Neighbor[]},
 * }} Card
 * @typedef {{
 *   data: string, card: Card | null, quality: string, queue: string, whyEmpty: string, isBlind: boolean,
 *   names: string[], takesOne: boolean, said: string, hasFailed: boolean, undo: string, redo: string,
 *   canRetrain: boolean, retrain: string, report: string, seen: [number, string], isShared: boolean,
 *   question: {text: string, labels: string[] | null} | null,
 * }} State
 * @typedef {{
 *   kind: "save" | "skip" | "back" | "go" | "undo" | "redo" | "retrain", node?: number, labels?: string[] | null,
 * }} Action
 */

const DOUBLE_CLICK_MS = 350;
const PATIENCE_MS = 3000;
const TYPING =
  "input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [role=dialog], [role=listbox]";
const CONTROLS = "button, a, summary, canvas, [role=slider], [type=range], [role=radio], [data-testid=stDataFrame]";

class Desk {
  /** @param {HTMLElement} root @param {State} state */
  constructor(root, state) {
    this.root = root;
    this.state = state;
    this.ticks = new Ticks([], null, false);
    this.subject = "";
    this.evidence = "";
    /** The project's state when this node came up. A redraw does not count as having seen a newer decision. */
    this.seen = state.seen;
    /** @type {(action: Action & {data: string, seen: [number, string], shown: number | null}) => void} */
    this.send = () => {};
    /** The first has been sent, and the rest wait for its answer. @type {Action[]} */
    this.pending = [];
    this.timer = 0;
    this.clickedAt = -Infinity;
    this.typed = /** @type {HTMLInputElement} */ (this.part("typed"));
    this.listen();
  }

  /** @param {string} name */
  part(name) {
    return /** @type {HTMLButtonElement & HTMLInputElement} */ (this.root.querySelector(`[data-part=${name}]`));
  }

  listen() {
    this.part("save").onclick = (event) => this.isDeliberate(event) && this.save();
    this.part("forget").onclick = (event) => this.isDeliberate(event) && this.saveAs(null);
    this.part("keep").onclick = (event) => this.isDeliberate(event) && this.answer(false);
    this.part("overrule").onclick = (event) => this.isDeliberate(event) && this.answer(true);
    this.part("correct").onclick = () => this.typed.focus();
    for (const kind of /** @type {const} */ (["skip", "undo", "redo", "retrain"])) {
      this.part(kind).onclick = () => this.ask({ kind });
    }
    this.part("labels").onmouseleave = () => this.showEvidence();
    this.typed.oninput = () => this.showTicks();
    const gone = new AbortController();
    const whileShown = (/** @type {(event: any) => void} */ handle) => (/** @type {Event} */ event) =>
      this.root.isConnected ? handle(event) : gone.abort();
    addEventListener("keydown", whileShown(this.onKey.bind(this)), { capture: true, signal: gone.signal });
    addEventListener("resize", whileShown(this.fit.bind(this)), { signal: gone.signal });
  }

  /** The second click of a double click would land on a node that nobody has seen. @param {MouseEvent} event */
  isDeliberate({ detail, timeStamp }) {
    if (detail > 1 || timeStamp - this.clickedAt < DOUBLE_CLICK_MS) return false;
    this.clickedAt = timeStamp;
    return true;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    const act =
      target === this.typed ? this.whileTyping(event) : target.closest(TYPING) ? null : this.byKey(event, target);
    const isOnSave = target === this.part("save") && event.key === "Enter";
    if (!act && !(isOnSave && event.repeat)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || event.key.startsWith("Arrow")) act?.();
  }

  /** @param {KeyboardEvent} event */
  whileTyping({ key, isComposing }) {
    if (isComposing || !["Enter", "Escape"].includes(key)) return null;
    return () => {
      if (key === "Enter") this.takeTyped();
      this.typed.value = "";
      this.typed.blur();
      this.showTicks();
    };
  }

  /** @param {KeyboardEvent} event @param {Element} target @returns {(() => void) | null | undefined} */
  byKey({ key, code, shiftKey, ctrlKey, metaKey, altKey }, target) {
    const undo = () => this.ask({ kind: "undo" });
    const redo = () => this.ask({ kind: "redo" });
    if (ctrlKey || metaKey || altKey) return key.toLowerCase() === "z" && !altKey ? (shiftKey ? redo : undo) : null;
    const digit = /^\d$/.test(key) ? key : shiftKey && /^Digit\d$/.test(code) ? code.slice(-1) : null;
    if (digit) return () => this.pick(Number(digit), digit !== key);
    const skip = () => this.ask({ kind: "skip" });
    const elsewhere = target.closest(CONTROLS);
    const arrows = !elsewhere || this.root.contains(elsewhere);
    return {
      a: () => this.save(),
      c: () => this.typed.focus(),
      s: skip,
      u: undo,
      z: undo,
      r: redo,
      k: () => this.answer(false),
      o: () => this.answer(true),
      t: () => this.state.canRetrain && this.ask({ kind: "retrain" }),
      enter: elsewhere ? null : () => this.save(),
      arrowright: arrows ? skip : null,
      arrowleft: arrows ? () => this.ask({ kind: "back" }) : null,
    }[key.toLowerCase()];
  }

  /** @param {number} number A label's, or 0 for none. @param {boolean} isFinal */
  pick(number, isFinal) {
    const name = number ? this.ticks.labels[number - 1]?.name : null;
    if (name === undefined || this.pending.length) return;
    if (isFinal) return this.saveAs(name === null ? [] : [name]);
    this.ticks.toggle(name);
    this.showTicks();
  }

  takeTyped() {
    this.ticks.addTyped(this.typed.value, this.state.names);
    this.typed.value = "";
    this.showLabels();
  }

  save() {
    if (!this.state.card || this.pending.length) return;
    this.takeTyped();
    if (this.ticks.names) this.saveAs(this.ticks.names);
    else this.say("Tick or type a label first, or choose No label.", true);
  }

  /** A save is never queued, since by then another node is on the desk. @param {string[] | null} labels */
  saveAs(labels) {
    const { card, question } = this.state;
    if (card && !question && !this.pending.length) this.ask({ kind: "save", node: card.node, labels });
  }

  /** While a question is open, only its own keys save. @param {boolean} overwrites */
  answer(overwrites) {
    const { card, question } = this.state;
    if (!card || !question || this.pending.length) return;
    this.ask(overwrites ? { kind: "save", node: card.node, labels: question.labels } : { kind: "skip" });
  }

  /** @param {Action} action */
  ask(action) {
    if (this.pending.length < 2 && this.pending.push(action) === 1) this.sendFirst();
  }

  sendFirst() {
    this.send({ ...this.pending[0], data: this.state.data, seen: this.seen, shown: this.state.card?.node ?? null });
    this.timer = setTimeout(() => this.say("Waiting for the server. This is not saved yet.", true), PATIENCE_MS);
  }

  /** @param {string} text @param {boolean} isFault */
  say(text, isFault) {
    this.part("said").textContent = text;
    this.part("said").classList.toggle("desk-fault", isFault);
  }

  /** @param {State} state @param {boolean} isWaiting Whether the state is from before the last action. */
  show(state, isWaiting) {
    if (isWaiting && this.pending.length) return;
    const isAnswer = this.pending.length > 0;
    const { card } = state;
    this.state = state;
    this.part("quality").innerHTML = state.quality;
    this.part("queue").textContent = state.queue;
    this.part("report").textContent = state.report;
    this.part("name").textContent = card?.name ?? "";
    this.part("status").textContent = card?.status ?? "";
    this.part("empty").textContent = card ? "" : state.whyEmpty;
    this.part("panels").hidden = !card;
    this.part("forget").hidden = !card?.isKnown;
    for (const name of ["save", "correct", "skip"]) this.part(name).disabled = !card;
    this.part("save").disabled ||= Boolean(state.question);
    this.part("shared").hidden = !state.isShared;
    this.part("question").hidden = !state.question;
    this.part("asked").textContent = state.question?.text ?? "";
    for (const kind of /** @type {const} */ (["undo", "redo"])) {
      this.part(kind).disabled = !state[kind];
      this.part(kind).title = state[kind] || `You have nothing to ${kind}. The history below has everyone's steps.`;
    }
    this.part("retrain").disabled = !state.canRetrain;
    this.part("retrain").children[0].textContent = state.retrain;
    this.say(state.said, state.hasFailed);
    const subject = this.subject;
    this.showCard(card, isAnswer && this.pending[0]?.kind === "save");
    const isOwnChange = isAnswer && this.pending[0].kind !== "retrain";
    if (subject !== this.subject || isOwnChange || state.seen[0] < this.seen[0]) this.seen = state.seen;
    this.fit();
    if (isAnswer) {
      clearTimeout(this.timer);
      this.pending.shift();
      if (this.pending.length) this.sendFirst();
    }
  }

  /** @param {Card | null} card @param {boolean} wasSaved */
  showCard(card, wasSaved) {
    const { names, takesOne, isBlind, hasFailed } = this.state;
    // Ticks and typing outlive a redraw of the same node, and a save that failed.
    const subject = `${card?.node} ${card?.name} ${isBlind}`;
    const isSame = subject === this.subject && (!wasSaved || hasFailed) && !this.state.question;
    const earlier = this.ticks;
    this.ticks = new Ticks(card?.labels ?? [], card?.current ?? null, takesOne);
    this.subject = subject;
    if (isSame && earlier.isChanged) {
      this.ticks.names = null;
      if (earlier.names) this.ticks.add(earlier.names);
    }
    if (!isSame) {
      this.typed.value = "";
      this.typed.blur();
      for (const pane of this.root.querySelectorAll("[role=group]")) pane.scrollTop = 0;
    }
    if (this.part("names").childElementCount !== names.length || !isSame) {
      this.part("names").replaceChildren(...names.map((name) => element("option", { value: name })));
    }
    const onPick = isBlind ? null : (/** @type {number} */ node) => this.ask({ kind: "go", node });
    this.part("row").innerHTML = card?.row ?? "";
    this.part("summary").textContent = card?.neighborhood.summary ?? "";
    this.part("neighbors").replaceChildren(...neighborhood(card?.neighborhood.nodes ?? [], onPick));
    this.part("remark").textContent = card?.remark ?? "";
    this.part("evidenceHint").hidden = !card?.labels.some((label) => label.evidence);
    this.showLabels();
    this.showEvidence();
  }

  showLabels() {
    const rows = this.ticks.labels.map((label, place) => this.labelRow(label, place < 9 ? `${place + 1}` : ""));
    this.part("labels").replaceChildren(...rows, this.labelRow(null, "0"));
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
    if (label && !this.state.names.includes(label.name)) words.append(element("em", {}, "new"));
    if (label?.score !== undefined) {
      const share = `--share: ${Math.min(label.score, 1)}`;
      row.append(element("span", { class: "desk-score", style: share }, label.score.toFixed(2)));
    }
    box.addEventListener("change", () => {
      this.ticks.toggle(name);
      this.showTicks();
    });
    for (const type of ["mousemove", "focusin"]) row.addEventListener(type, () => this.showEvidence(label));
    return row;
  }

  showTicks() {
    const { ticks } = this;
    this.part("labels")
      .querySelectorAll("input")
      .forEach((box, place) => {
        box.checked = ticks.has(ticks.labels[place]?.name ?? null);
      });
    const isAsItWas = ticks.current && !ticks.isChanged && !this.typed.value.trim();
    this.part("save").children[0].textContent = !isAsItWas
      ? "Save labels"
      : this.state.card?.isKnown
        ? "Confirm"
        : "Accept";
  }

  /** Of one label, or else of the predicted ones. @param {Label | null} [pointed] */
  showEvidence(pointed) {
    const { labels } = this.ticks;
    const predicted = labels.filter((label) => label.isPredicted);
    const shown = pointed?.evidence ? [pointed] : predicted.length ? predicted : labels.slice(0, 1);
    const html = shown.map((label) => label.evidence ?? "").join("");
    if (html !== this.evidence) this.part("evidence").innerHTML = html;
    this.evidence = html;
  }

  /** Reach down to the window's edge, whatever stands above. */
  fit() {
    const top = this.root.getBoundingClientRect().top + (this.root.closest("[data-testid=stMain]")?.scrollTop ?? 0);
    this.root.style.setProperty("--top", `${Math.round(top)}px`);
  }
}

/** @type {WeakMap<Element, Desk>} */
const desks = new WeakMap();

/** @param {Mount<State>} mount */
export default function (mount) {
  const { parentElement, data } = mount;
  const root = /** @type {HTMLElement} */ (parentElement.querySelector(".desk"));
  const desk = desks.get(root) ?? new Desk(root, data);
  desks.set(root, desk);
  const outbox = Outbox.of(mount);
  desk.send = (action) => outbox.send(action);
  desk.show(data, outbox.isWaiting);
}
