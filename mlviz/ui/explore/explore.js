// Explore's page. A gesture changes the choices, and explorer.py answers through the channel with the map and the
// HTML of the other parts. When the hand rests, the choices go to Streamlit too, for the address and the sidebar.

import { clamp, element, part } from "../../figures/player/dom.js";
import { Player } from "../../figures/player/player.js";
import { Outbox } from "../live/actions.js";
import { Channel } from "../live/channel.js";
import { listenWhileShown } from "../shared/lifetime.js";

/**
 * @typedef {Record<string, string>} Choices As the address holds them.
 * @typedef {Mount<{token: string, choices: Choices, view: View, actions: {key: string, done: number}}>} ExploreMount
 * @typedef {{at: number, parts: Record<string, string>, scene: Scene | null}} Answer
 * @typedef {{column: string, edges: number[], step: number}} Range
 */

const SETTLE_MILLISECONDS = 350;
/** What waits longer than this for its answer is faded. */
const SLOW_MILLISECONDS = 250;

/** What each button of panels.py does with its value. Any other sets the choice of its name.
 * @type {Record<string, (page: ExplorePage, value: any) => void>} */
const ACTIONS = {
  toggle: (page, filter) => page.toggle(filter),
  remove: (page, filter) => page.replace(filter, null),
  clear: (page) => page.choose({ select: "", page: "" }),
  pick: (page, node) => page.pick(node),
  search: (page, rule) => page.replace(["search"], ["search", rule]),
  near: (page, id) => page.toggle(["near", id]),
};

/** There is one search, one lasso, one node's neighbors and one filter for each column. @param {Filter} filter */
function subjectOf([kind, column]) {
  return kind === "is" || kind === "range" ? `of ${column}` : kind;
}

/** Changes only what differs. That is quicker than replacing all, and keeps the focus. @param {Element} shown @param {Node} wanted */
function patch(shown, wanted) {
  const news = [...wanted.childNodes];
  while (shown.childNodes.length > news.length) shown.lastChild?.remove();
  for (const [place, next] of news.entries()) {
    const old = shown.childNodes[place];
    if (!old) shown.append(next);
    else if (old.isEqualNode(next)) continue;
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName) {
      for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes)
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      if (old instanceof HTMLInputElement && !old.matches(":focus")) old.value = old.defaultValue;
      patch(old, next);
    } else old.replaceWith(next);
  }
  if (shown instanceof HTMLSelectElement)
    shown.selectedIndex = [...shown.options].findIndex((each) => each.defaultSelected);
}

class ExplorePage {
  /** @type {Player | undefined} */
  player;
  /** @type {Record<string, string>} */
  shown = {};
  movedAt = 0;
  settleTimer = 0;
  slowTimer = 0;
  isBrushing = false;

  /** @param {HTMLElement} root @param {ExploreMount} mount */
  constructor(root, mount) {
    this.root = root;
    this.mount = mount;
    this.choices = mount.data.choices;
    this.view = mount.data.view;
    this.query = part(root, ".query");
    this.finder = part(root, ".find");
    part(root, ".map").append(part(mount.parentElement, ".player"));
    this.query.oninput = () => this.replace(["search"], this.query.value.trim() ? ["search", this.query.value] : null);
    this.finder.oninput = () => this.choose({ find: this.finder.value });
    root.onclick = ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      if (!button?.closest("[data-part]")) return;
      if (ACTIONS[button.name]) ACTIONS[button.name](this, JSON.parse(button.value));
      else this.choose({ ...(button.name === "sort" && { page: "" }), [button.name]: `${JSON.parse(button.value)}` });
    };
    root.onchange = ({ target }) => {
      const field = /** @type {HTMLInputElement} */ (target);
      if (field.matches(".encoding select")) this.choose({ [field.name]: field.value });
      else if (field.matches(".ends input")) this.typeRange(field);
    };
    part(root, ".fill").onclick = () => this.fillWindow(!root.popover);
    listenWhileShown(root, "keydown", ({ key }) => key === "Escape" && this.fillWindow(false));
    root.onpointerdown = (event) => this.brush(event);
    // Outside the shadow root, typing would pass for Streamlit's shortcuts.
    root.onkeydown = root.onkeyup = (event) =>
      event.composedPath()[0] instanceof HTMLInputElement && event.stopPropagation();
    listenWhileShown(root, "keydown", (event) => {
      if (event.key !== "/" || /** @type {Element} */ (event.target).matches("input, textarea")) return;
      event.preventDefault();
      this.query.select();
    });
  }

  /** @param {ExploreMount} mount */
  receive(mount) {
    this.mount = mount;
    // The page's echo of an earlier choice must not undo a later one.
    if (!Outbox.of(mount).isWaiting && !this.settleTimer) {
      Object.assign(this, { choices: mount.data.choices, view: mount.data.view });
      this.player?.adopt(this.view);
      this.fillFields();
      document.body.classList.remove("selection-changing");
    }
    const channel = Channel.of(mount.data.token);
    channel.listen("explore", (/** @type {Answer} */ answer) => this.show(answer));
    channel.listen("rows", (/** @type {string} */ rows) => this.fill({ rows }));
  }

  /** A popover lies above all of Streamlit's own parts. @param {boolean} isFull */
  fillWindow(isFull) {
    this.root.popover = isFull ? "manual" : null;
    if (isFull) this.root.showPopover();
    part(this.root, ".fill").ariaPressed = `${isFull}`;
  }

  fillFields() {
    const searched = `${this.filters.find(([kind]) => kind === "search")?.[1] ?? ""}`;
    if (searched.trim() !== this.query.value.trim()) this.query.value = searched;
    if (this.choices.find !== this.finder.value) this.finder.value = this.choices.find;
  }

  /** @param {Answer} answer */
  show({ at, parts, scene }) {
    this.fill(parts);
    if (at >= this.movedAt) {
      clearTimeout(this.slowTimer);
      this.root.classList.remove("slow");
    }
    this.root.dataset.answered = `${at}`;
    if (scene) (this.player ?? this.start(scene)).show(scene);
  }

  /** @param {Record<string, string>} parts */
  fill(parts) {
    for (const [name, innerHTML] of Object.entries(parts)) {
      if (innerHTML === this.shown[name]) continue;
      this.shown[name] = innerHTML;
      patch(part(this.root, `[data-part=${name}]`), element("template", { innerHTML }).content);
      if (name === "node" && innerHTML) part(this.root, ".side").scrollTop = 0;
    }
  }

  /** @param {Scene} scene */
  start(scene) {
    const root = part(this.root, ".player");
    this.player = new Player(root, scene, this.view);
    this.player.onFilter = (filter) => this.toggle(filter);
    this.player.onView = (view) => {
      const isPick = view.node !== this.view.node;
      this.view = view;
      if (isPick) this.choose({});
      else this.settle();
    };
    return Object.assign(root, { player: this.player }).player;
  }

  /** @param {number | null} node */
  pick(node) {
    this.view = { ...this.view, node };
    if (node === null) this.player?.choose({ node });
    else this.player?.find(node);
    this.choose({});
  }

  /** @param {Choices} changes */
  choose(changes) {
    this.choices = { ...this.choices, ...changes };
    this.fillFields();
    this.movedAt = performance.timeOrigin + performance.now();
    clearTimeout(this.slowTimer);
    this.slowTimer = setTimeout(() => this.root.classList.add("slow"), SLOW_MILLISECONDS);
    if ("select" in changes || "links" in changes) document.body.classList.add("selection-changing");
    const value = { choices: this.choices, node: this.view.node };
    Channel.of(this.mount.data.token).send({ name: "explore", value, at: this.movedAt });
    this.settle();
  }

  settle() {
    clearTimeout(this.settleTimer);
    this.settleTimer = setTimeout(() => {
      if (this.isBrushing) return this.settle();
      this.settleTimer = 0;
      Outbox.of(this.mount).send({ choices: this.choices, view: this.view, at: this.movedAt }, true);
    }, SETTLE_MILLISECONDS);
  }

  /** @returns {Filter[]} */
  get filters() {
    return JSON.parse(this.choices.select || "[]");
  }

  /** Put `next` in the place of the filter with the subject of `like`. @param {Filter} like @param {Filter | null} next */
  replace(like, next) {
    const { filters } = this;
    const place = filters.findIndex((each) => subjectOf(each) === subjectOf(like));
    filters.splice(place < 0 ? filters.length : place, 1, ...(next ? [next] : []));
    this.choose({ select: filters.length ? JSON.stringify(filters) : "", page: "" });
  }

  /** A column's values add up. Any other filter replaces its like, or removes its equal. @param {Filter} filter */
  toggle(filter) {
    const present = this.filters.find((each) => subjectOf(each) === subjectOf(filter));
    if (filter[0] !== "is" || present?.[0] !== "is")
      return this.replace(filter, `${present}` === `${filter}` ? null : filter);
    const others = present.slice(2).filter((value) => value !== filter[2]);
    const values = others.length < present.length - 2 ? others : [...others, filter[2]];
    this.replace(filter, values.length ? ["is", filter[1], ...values] : null);
  }

  /** A click toggles one bin, and a drag selects those that it covers. @param {PointerEvent} press */
  brush(press) {
    const bins = /** @type {Element} */ (press.target).closest(".bins");
    if (!bins || press.button) return;
    /** @type {Range} */
    const { column, edges } = JSON.parse(bins.parentElement?.dataset.range ?? "");
    const [{ left, width }, count, drag] = [bins.getBoundingClientRect(), edges.length - 1, new AbortController()];
    const binAt = (/** @type {PointerEvent} */ { clientX }) =>
      clamp(Math.floor(((clientX - left) / width) * count), 0, count - 1);
    const first = binAt(press);
    let last = first;
    const range = () => ["range", column, edges[Math.min(first, last)], edges[Math.max(first, last) + 1]];
    let isDragged = false;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      this.isBrushing = event.type === "pointermove";
      if (!this.isBrushing) drag.abort();
      if (event.type === "pointerup" && !isDragged) this.toggle(range());
      if (!this.isBrushing || binAt(event) === last) return;
      [last, isDragged] = [binAt(event), true];
      this.replace(range(), range());
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
      addEventListener(type, follow, { signal: drag.signal });
  }

  /** Both typed ends count as inside. @param {HTMLInputElement} field */
  typeRange(field) {
    const histogram = /** @type {HTMLElement} */ (field.closest(".histogram"));
    /** @type {Range} */
    const { column, edges, step } = JSON.parse(histogram.dataset.range ?? "");
    const [from, to] = [...histogram.querySelectorAll("input")].map(
      (each) => each.valueAsNumber / (each.type === "number" ? 1 : 1000),
    );
    const high = Number.isNaN(to)
      ? edges[edges.length - 1]
      : step
        ? Math.floor(to) + step
        : to + (Math.abs(to) || 1) * Number.EPSILON;
    const range = ["range", column, Number.isNaN(from) ? edges[0] : from, high];
    field.setCustomValidity(Number(range[2]) < high ? "" : "The range ends before it starts.");
    if (field.reportValidity()) this.replace(range, range);
  }
}

/** @param {ExploreMount} mount */
export default function (mount) {
  const root = /** @type {HTMLElement & {page?: ExplorePage}} */ (mount.parentElement.querySelector(".explore"));
  root.page ??= new ExplorePage(root, mount);
  root.page.receive(mount);
}
