// The review desk's keys and buttons. Each acts at once on the card that is shown, and the server follows.
// Where only the server knows the next card, they wait for it, and then answer no card that had never been shown.

import { Outbox } from "../live/actions.js";
import { STREAMLIT_PARTS } from "../live/internals.js";
import { CardView, partOf } from "./card_view.js";
import { Deck } from "./deck.js";

/**
 * @typedef {import("./deck.js").State} State
 * @typedef {(pressedAt: number) => void} Command
 */

const DOUBLE_CLICK_MS = 350;
const PATIENCE_MS = 3000;
const NOTE_MS = 8000;
const TYPING =
  "input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [role=dialog], [role=listbox]";
const CONTROLS = `button, a, summary, canvas, [role=slider], [type=range], [role=radio], ${STREAMLIT_PARTS.table}`;
const EDITING_KEYS = ["Enter", "Escape", "Backspace"];

class Desk {
  /** What was pressed while the next card was not known. @type {(() => void)[]} */
  postponed = [];
  /** Downloads that were clicked before the last answers were saved. @type {HTMLElement[]} */
  downloads = [];
  /** How many of the postponed answers were for a card that had not been shown. */
  nRefused = 0;
  clickedAt = -Infinity;
  isOverdue = false;
  patience = 0;
  noteTimer = 0;

  /** @param {HTMLElement} root @param {State} state @param {Outbox} outbox */
  constructor(root, state, outbox) {
    this.root = root;
    this.deck = new Deck(state, (action) => outbox.send(action));
    this.view = new CardView(root, this.deck, (node) => this.run(() => this.deck.goTo(node), 0));
    const { deck, view } = this;
    /** By the name of its button. @type {Record<string, Command>} */
    this.commands = {
      save: (at) => this.saveTicks(at),
      forget: (at) => this.saveLabels(null, at),
      yes: (at) => this.answer(true, at),
      no: (at) => this.answer(false, at),
      correct: () => view.typed.focus(),
      skip: () => deck.move("skip"),
      undo: () => this.undo(),
      redo: () => deck.redo(),
      retrain: () => deck.retrain(),
      keep: () => deck.settle("keep"),
      overrule: () => deck.settle("overwrite"),
      inspect: () => typeof deck.question?.node === "number" && deck.goTo(deck.question.node),
    };
    this.listen();
  }

  /** @param {string} name */
  part(name) {
    return partOf(this.root, name);
  }

  listen() {
    for (const [name, command] of Object.entries(this.commands)) {
      const decides = ["save", "forget", "yes", "no", "keep", "overrule"].includes(name);
      this.part(name).onclick = (event) => (!decides || this.isDeliberate(event)) && this.run(command, event.timeStamp);
    }
    const gone = new AbortController();
    /** @type {Record<string, (event: any) => void>} */
    const listeners = {
      keydown: (event) => this.onKey(event),
      click: (event) => this.holdDownload(event),
      resize: () => this.fit(),
      beforeunload: (event) => this.deck.nUnsaved && event.preventDefault(),
    };
    for (const [type, listener] of Object.entries(listeners)) {
      const whileShown = (/** @type {Event} */ event) => (this.root.isConnected ? listener(event) : gone.abort());
      addEventListener(type, whileShown, { capture: true, signal: gone.signal });
    }
  }

  /** The second click of a double click would land on a node that nobody has seen. @param {MouseEvent} event */
  isDeliberate({ detail, timeStamp }) {
    if (detail > 1 || timeStamp - this.clickedAt < DOUBLE_CLICK_MS) return false;
    this.clickedAt = timeStamp;
    return true;
  }

  /** A file must have every answer that the page has taken. @param {MouseEvent} event */
  holdDownload(event) {
    const button = /** @type {Element} */ (event.target).closest?.(STREAMLIT_PARTS.downloadButton);
    if (!(button instanceof HTMLElement && this.deck.pending.length)) return;
    event.stopPropagation();
    this.downloads.push(button);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    if (event.isComposing || (target !== this.view.typed && target.closest(TYPING))) return;
    const isLetter = event.key.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);
    const isEditing = EDITING_KEYS.includes(event.key);
    // A postponed C may yet turn any letter into a part of a label.
    const mayBeText = this.postponed.length > 0 && (isLetter || isEditing);
    const isTaken = this.view.isTyping ? ["Enter", "Escape"].includes(event.key) : this.commandFor(event, target);
    const isHeldOnButton = event.repeat && event.key === "Enter" && this.root.contains(target);
    if (!(isTaken || mayBeText || isHeldOnButton)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && (this.deck.isWaiting || !event.key.startsWith("Arrow"))) return;
    this.run(
      (at) => (this.view.isTyping ? this.type(event.key) : this.commandFor(event, target)?.(at)),
      event.timeStamp,
    );
  }

  /** @param {string} key */
  type(key) {
    const { typed } = this.view;
    if (key === "Enter" || key === "Escape") this.view.endTyping(key === "Enter");
    else if (key === "Backspace") typed.value = typed.value.slice(0, -1);
    else if (key.length === 1) typed.value += key;
  }

  /** @param {KeyboardEvent} event @param {Element} target @returns {Command | undefined} */
  commandFor({ key, code, shiftKey, ctrlKey, metaKey, altKey }, target) {
    const { save, correct, yes, no, skip, undo, redo, keep, overrule, retrain } = this.commands;
    if (ctrlKey || metaKey || altKey) {
      if (key.toLowerCase() !== "z" || altKey) return undefined;
      return shiftKey ? redo : undo;
    }
    const control = target.closest(CONTROLS);
    /** @type {Record<string, Command>} */
    const byKey = { s: skip, u: undo, z: undo, r: redo, k: keep, o: overrule, t: retrain };
    if (!control || this.root.contains(control)) {
      Object.assign(byKey, { arrowright: skip, arrowleft: () => this.deck.move("back") });
    }
    if (this.deck.state.label !== null) return { ...byKey, y: yes, n: no }[key.toLowerCase()];
    if (/^\d$/.test(key)) return () => this.tick(Number(key));
    if (shiftKey && /^Digit\d$/.test(code)) return (at) => this.saveAlone(Number(code.at(-1)), at);
    return { ...byKey, a: save, c: correct, enter: control ? undefined : save }[key.toLowerCase()];
  }

  /** @param {Command} command @param {number} pressedAt */
  run(command, pressedAt) {
    this.postponed.push(() => command(pressedAt));
    this.catchUp();
  }

  catchUp() {
    this.nRefused = 0;
    while (!this.deck.isWaiting && this.postponed.length) {
      this.postponed.shift()?.();
      this.view.show();
    }
    this.showState();
  }

  /** @param {number} number A label's, or 0 for none. @returns {string | null | undefined} */
  labelNumbered(number) {
    return number ? this.view.ticks.labels[number - 1]?.name : null;
  }

  /** @param {number} number */
  tick(number) {
    const name = this.labelNumbered(number);
    if (name !== undefined) this.view.toggle(name);
  }

  /** @param {number} number @param {number} pressedAt */
  saveAlone(number, pressedAt) {
    const name = this.labelNumbered(number);
    if (name !== undefined) this.saveLabels(name === null ? [] : [name], pressedAt);
  }

  /** @param {number} pressedAt */
  saveTicks(pressedAt) {
    this.view.endTyping(true);
    const { names } = this.view.ticks;
    if (names) this.saveLabels(names, pressedAt);
    else if (this.deck.card) this.note("Tick or type a label first, or choose No label.");
  }

  /** @param {string[] | null} labels @param {number} pressedAt */
  saveLabels(labels, pressedAt) {
    this.save({ labels, isBlind: this.deck.state.isBlind }, pressedAt);
  }

  /** @param {boolean} has @param {number} pressedAt */
  answer(has, pressedAt) {
    const { card, state } = this.deck;
    if (card?.takesNoLabel) this.note("Nodes of this kind get no labels.");
    else if (state.label !== null) this.save({ label: state.label, has }, pressedAt);
  }

  /** @param {import("./deck.js").Answer} answer @param {number} pressedAt */
  save(answer, pressedAt) {
    const { deck } = this;
    if (!deck.card) return;
    if (deck.question?.node === deck.card.node) return this.note("Answer the question above first, with K or O.");
    this.view.forgetTicks();
    if (deck.wasShownBy(pressedAt)) {
      this.note("");
      deck.save(answer);
      return;
    }
    this.nRefused += 1;
    const answers = this.nRefused > 1 ? `${this.nRefused} answers were` : "An answer was";
    this.note(`${answers} not saved, since ${deck.card.name} had not been shown yet. Look at it, and answer again.`);
  }

  /** After an answer that was refused, Undo means that one, and not the last that was saved. */
  undo() {
    if (this.nRefused) this.nRefused -= 1;
    else this.deck.undo();
  }

  /** Say why a key did nothing. The server's answers leave this standing. @param {string} text */
  note(text) {
    this.part("note").textContent = text;
    clearTimeout(this.noteTimer);
    if (text) this.noteTimer = setTimeout(() => this.note(""), NOTE_MS);
  }

  /** @param {State} state @param {unknown[]} pending */
  receive(state, pending) {
    const { deck, view } = this;
    if (pending.length < deck.pending.length) this.resetPatience();
    // What was pressed in one queue means nothing in another.
    if (state.queue !== deck.state.queue && this.postponed.splice(0).length) {
      this.note("Your last keys were not used, since the queue has changed.");
    }
    deck.receive(state, /** @type {import("./deck.js").Action[]} */ (pending), view.isBegun);
    view.show();
    this.catchUp();
    this.fit();
    if (!deck.pending.length) for (const button of this.downloads.splice(0)) setTimeout(() => button.click());
  }

  resetPatience() {
    clearTimeout(this.patience);
    this.patience = 0;
    this.isOverdue = false;
  }

  showState() {
    const { card, state, isWaiting, question, pending, nUnsaved } = this.deck;
    const isOneLabel = state.label !== null;
    this.root.classList.toggle("desk-one-label", isOneLabel);
    this.root.classList.toggle("desk-waiting", isWaiting);
    this.view.drawIfChanged("quality", state.quality, (part) => {
      part.innerHTML = state.quality;
    });
    this.part("queue").textContent = state.about;
    this.part("empty").textContent = card || isWaiting ? "" : state.whyEmpty;
    this.part("panels").hidden = !card;
    this.part("shared").hidden = !state.isShared || state.card?.node !== card?.node;
    this.part("forget").hidden = !card?.isKnown;
    for (const name of ["save", "correct"]) this.part(name).hidden = isOneLabel;
    for (const name of ["yes", "no"]) this.part(name).hidden = !isOneLabel;
    for (const name of ["correct", "skip"]) this.part(name).disabled = !card;
    for (const name of ["save", "yes", "no"]) {
      this.part(name).disabled = !card || Boolean(card.takesNoLabel) || question?.node === card.node;
    }
    for (const kind of /** @type {const} */ (["undo", "redo"])) {
      this.part(kind).disabled = !state[kind] && !pending.length;
      this.part(kind).title = state[kind]?.text ?? `You have nothing to ${kind}. The history has everyone's steps.`;
    }
    this.part("retrain").disabled = !state.canRetrain && !nUnsaved;
    this.part("retrain").children[0].textContent = state.retrain;
    this.showQuestion();
    this.showSaid();
  }

  showQuestion() {
    const { question, card, state } = this.deck;
    this.part("question").hidden = !question;
    this.part("asked").textContent = question?.text ?? "";
    this.part("keep").children[0].textContent = question?.isConflict ? "Keep the newer one" : "Drop mine";
    this.part("overrule").children[0].textContent = question?.isConflict ? "Overwrite with mine" : "Try again";
    this.part("inspect").hidden = state.isBlind || question?.node === card?.node;
  }

  showSaid() {
    const { state, pending, nUnsaved, isWaiting } = this.deck;
    if (pending.length) {
      this.patience ||= setTimeout(() => {
        this.isOverdue = true;
        this.showSaid();
      }, PATIENCE_MS);
    }
    const edits = nUnsaved === 1 ? "1 edit" : `${nUnsaved} edits`;
    let text = state.said || state.report || state.usual;
    if (this.isOverdue) text = `Waiting for the server.${nUnsaved ? ` ${edits} not saved yet.` : ""}`;
    else if (nUnsaved && !state.hasFailed) text = `Saving ${edits}…`;
    else if (isWaiting) text = "Waiting for the next node…";
    this.part("said").textContent = text;
    this.part("said").classList.toggle("desk-fault", this.isOverdue || (state.hasFailed && text === state.said));
    this.part("report").textContent = text === state.report ? "" : state.report;
  }

  /** Reach down to the window's edge, whatever stands above. */
  fit() {
    const top = this.root.getBoundingClientRect().top + (this.root.closest(STREAMLIT_PARTS.main)?.scrollTop ?? 0);
    this.root.style.setProperty("--top", `${Math.round(top)}px`);
  }
}

/** @type {WeakMap<Element, Desk>} */
const desks = new WeakMap();

/** @param {Mount<State>} mount */
export default function (mount) {
  const root = /** @type {HTMLElement} */ (mount.parentElement.querySelector(".desk"));
  const outbox = Outbox.of(mount);
  const desk = desks.get(root) ?? new Desk(root, mount.data, outbox);
  desks.set(root, desk);
  desk.receive(mount.data, outbox.waiting);
}
