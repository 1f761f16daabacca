// The cards that the server has sent, and which one is on the desk. It moves ahead of the server wherever it can.

/**
 * @typedef {{
 *   remark: string, evidence: Record<string, string>,
 *   neighborhood: {summary: string, nodes: import("./neighbors.js").Neighbor[]},
 * }} Details
 * @typedef {{
 *   node: number, position: number, name: string, status: string, isKnown: boolean, takesNoLabel?: boolean,
 *   current: string[] | null, labels: import("./ticks.js").Label[], row: string, details?: Details,
 * }} SentCard
 * @typedef {SentCard & {order: string, since: number}} Card `since` counts the steps that it had taken in when it came up.
 * @typedef {{text: string, nodes: number[]}} Step
 * @typedef {{
 *   card: SentCard | null, around: SentCard[], ends: {ahead: number, behind: number} | null, isWaiting: boolean,
 *   data: string, seen: [number, string], queue: string, order: string, label: string | null, isBlind: boolean,
 *   names: string[], takesOne: boolean, undo: Step | null, redo: Step | null, canRetrain: boolean, retrain: string,
 *   question: {id: string, node: number | null, text: string, isConflict: boolean} | null, isShared: boolean,
 *   quality: string, about: string, whyEmpty: string, said: string, usual: string, report: string, hasFailed: boolean,
 * }} State
 * @typedef {{labels: string[] | null, isBlind: boolean} | {label: string, has: boolean}} Answer
 * @typedef {{
 *   kind: "save" | "skip" | "back" | "go" | "undo" | "redo" | "retrain" | "keep" | "overwrite",
 *   labels?: string[] | null, target?: number, question?: string, next?: number,
 * }} Action `next` is the node that the browser shows after it. Without one, the server chooses.
 * @typedef {{before: Card, after: Card}} Edit
 */

/** Nobody reacts faster than this to a card that takes another's place unasked. */
const REACTION_MS = 300;

export class Deck {
  /** The one on the desk. @type {Card | null} */
  card = null;
  /** @type {Map<number, Card>} */
  cards = new Map();
  /** When each node of this queue was first on the desk. @type {Map<number, number>} */
  shownAt = new Map();
  /** What Undo and Redo will take, as far as this desk knows. @type {{undo: Edit[], redo: Edit[]}} */
  edits = { undo: [], redo: [] };
  /** The actions that the server has not answered yet. @type {Action[]} */
  pending = [];
  /** The server's card, while the reviewer finishes another. @type {number | undefined} */
  postponed;

  /** @param {State} state @param {(action: object) => void} send */
  constructor(state, send) {
    this.state = state;
    this.send = send;
  }

  /** Whether only the server knows which card comes next. */
  get isWaiting() {
    const last = this.pending.at(-1);
    return last !== undefined && (last.next === undefined || last.next !== this.card?.node);
  }

  /** The labels' names, with the new ones that are on their way. */
  get names() {
    return [...new Set([...this.state.names, ...this.pending.flatMap((action) => action.labels ?? [])])];
  }

  get nUnsaved() {
    return this.pending.filter(({ kind }) => ["save", "overwrite", "undo", "redo"].includes(kind)).length;
  }

  get question() {
    const { question } = this.state;
    return this.pending.some((action) => action.question === question?.id && question) ? null : question;
  }

  /** @param {number} time When a key was pressed. */
  wasShownBy(time) {
    return this.card !== null && (this.shownAt.get(this.card.node) ?? Infinity) <= time;
  }

  /**
   * @param {State} state @param {Action[]} pending Those that it does not include yet.
   * @param {boolean} isBegun Whether the reviewer has ticked or typed on the card.
   */
  receive(state, pending, isBegun) {
    const isSameQueue = state.queue === this.state.queue;
    const wasAhead = isSameQueue && this.pending.length > 0 && !this.isWaiting;
    if (!isSameQueue) this.shownAt.clear();
    if (!isSameQueue || state.order !== this.state.order) this.edits = { undo: [], redo: [] };
    this.state = state;
    this.pending = pending;
    this.takeCards(isSameQueue);
    if (pending.length) {
      if (!isSameQueue) this.card = null;
      else if (this.card) this.card.details ??= this.cards.get(this.card.node)?.details;
      return;
    }
    this.checkEdits();
    const sent = (state.card && this.cards.get(state.card.node)) ?? null;
    if (isSameQueue && sent && sent.node === this.card?.node) {
      // A redraw does not count as having seen a newer decision.
      this.card = { ...sent, since: Math.min(this.card.since, sent.since) };
    } else if (isSameQueue && isBegun && sent && (wasAhead || sent.node === this.postponed)) {
      this.postponed = sent.node;
    } else {
      this.show(sent, wasAhead ? REACTION_MS : 0);
    }
  }

  /** @param {boolean} isSameQueue */
  takeCards(isSameQueue) {
    const { card, around, order, seen } = this.state;
    const earlier = isSameQueue ? this.cards : new Map();
    this.cards = new Map();
    for (const sent of card ? [card, ...around] : []) {
      const held = earlier.get(sent.node);
      const details = sent.details ?? (held?.order === order ? held.details : undefined);
      this.cards.set(sent.node, { ...sent, details, order, since: seen[0] });
    }
    for (const { next } of this.pending) {
      if (next !== undefined && !this.cards.has(next) && earlier.has(next)) this.cards.set(next, earlier.get(next));
    }
  }

  /** Another tab of this browser, or a bulk acceptance, may have put another step on top. */
  checkEdits() {
    for (const kind of /** @type {const} */ (["undo", "redo"])) {
      if (`${this.state[kind]?.nodes}` !== `${this.edits[kind].at(-1)?.before.node}`) this.edits[kind] = [];
    }
  }

  /** @param {Card | null} card @param {number} delay Until it counts as seen. */
  show(card, delay = 0) {
    this.card = card;
    this.postponed = undefined;
    if (card && !this.shownAt.has(card.node)) this.shownAt.set(card.node, performance.now() + delay);
  }

  /** @param {Action} action @param {Card | null | undefined} next The card to show at once, if it is known. */
  act(action, next) {
    const { data, seen, queue } = this.state;
    const about = { node: this.card?.node ?? null, since: this.card?.since, order: next?.order, data, seen, queue };
    const whole = { ...action, ...about, ...(next && { next: next.node }) };
    this.pending = [...this.pending, whole];
    if (next) this.show(next);
    this.send(whole);
  }

  /** @param {Answer} answer */
  save(answer) {
    if (!this.card) return;
    const labels = "labels" in answer ? { current: answer.labels, isKnown: answer.labels !== null } : {};
    this.edits.undo.push({ before: this.card, after: { ...this.card, ...labels, status: "" } });
    this.edits.redo = [];
    this.act({ kind: "save", ...answer }, this.neighbor(1));
  }

  /** @param {"skip" | "back"} kind */
  move(kind) {
    if (this.card) this.act({ kind }, this.neighbor(kind === "skip" ? 1 : -1));
  }

  undo() {
    const edit = this.edits.undo.pop();
    if (edit) {
      this.edits.redo.push(edit);
      this.cards.set(edit.before.node, edit.before);
    } else this.edits.redo = [];
    this.act({ kind: "undo" }, edit?.before);
  }

  redo() {
    const edit = this.edits.redo.pop();
    if (edit) this.edits.undo.push(edit);
    else this.edits.undo = [];
    // A spot check shows no node that has been answered.
    this.act({ kind: "redo" }, this.state.isBlind ? null : edit?.after);
  }

  /** Ranking again starts from the new best candidate. Retraining leaves the card where it is. */
  retrain() {
    if (!this.state.canRetrain && !this.nUnsaved) return;
    this.act({ kind: "retrain" }, this.state.label === null ? this.card : null);
  }

  /** @param {number} target */
  goTo(target) {
    this.act({ kind: "go", target }, null);
  }

  /** @param {"keep" | "overwrite"} kind */
  settle(kind) {
    const { question } = this;
    if (!question) return;
    this.edits = { undo: [], redo: [] };
    this.act({ kind, question: question.id }, question.node === this.card?.node ? null : this.card);
  }

  /** The nodes around this one that are still to be decided, once the pending actions are done. */
  waitingNodes() {
    const { card, around, isWaiting } = this.state;
    const nodes = new Set([...(card && isWaiting ? [card] : []), ...around].map(({ node }) => node));
    for (const { kind, node, next } of /** @type {(Action & {node: number})[]} */ (this.pending)) {
      if (kind === "save") nodes.delete(node);
      else if (kind === "redo" && next !== undefined) nodes.delete(next);
      else if (kind === "undo" && next !== undefined) nodes.add(next);
    }
    return nodes;
  }

  /** The next waiting card, or the previous one, if the server has sent it. @param {1 | -1} step */
  neighbor(step) {
    const { card, state } = this;
    if (!card || card.node === (step > 0 ? state.ends?.ahead : state.ends?.behind)) return undefined;
    // A card from before retraining has no place in the new order, which then starts with the server's card.
    const from = card.order === state.order ? card.position : (state.card?.position ?? 0) - 0.25;
    const others = [...this.waitingNodes()]
      .flatMap((node) => (node === card.node ? [] : (this.cards.get(node) ?? [])))
      .sort((first, second) => step * (first.position - second.position));
    return others.find((other) => step * (other.position - from) > 0) ?? others[0];
  }
}
