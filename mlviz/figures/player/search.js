// The search box, which lists matching names as they are typed.

import { element, grouped, part } from "./dom.js";

const MOST_LISTED = 8;
/** Letters whose stroke or ligature Unicode does not count as an accent. @type {Record<string, string>} */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ", "’": "'" };

/** @param {string} text */
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase();
  return bare.replace(/[\u0300-\u036f]/g, "").replace(/[øłđðıßæœς’]/g, (letter) => PLAIN_LETTERS[letter]);
}

export class Search {
  /** @type {string[]} */
  names = [];
  /** @type {string[] | null} */
  foldedNames = null;
  /** @type {number[]} */
  matches = [];
  active = 0;
  total = 0;

  /** @param {HTMLElement} root @param {(index: number) => void} onPick */
  constructor(root, onPick) {
    this.input = part(root, ".search input");
    this.list = part(root, ".matches");
    this.onPick = onPick;
    this.input.oninput = this.input.onfocus = () => this.find();
    this.input.onblur = () => this.close();
    this.input.onkeydown = (event) => this.onKey(event);
    // Outside the shadow root, typing here would pass for the page's shortcuts.
    this.input.onkeyup = (event) => event.stopPropagation();
    this.list.onpointerdown = (event) => event.preventDefault(); // keeps the focus, and so the list
  }

  /** @param {string[]} names @param {number} total How many nodes there are, named here or not. */
  offer(names, total) {
    this.total = total;
    if (names === this.names) return;
    Object.assign(this, { names, foldedNames: null });
    if (!this.list.hidden) this.find();
  }

  /** Whole names come first, then whole words, then beginnings, and the shortest of each. */
  find() {
    const query = folded(this.input.value).trim();
    if (!query) return this.close();
    this.foldedNames ??= this.names.map(folded);
    /** @type {[number, number][]} */
    let best = [];
    let count = 0;
    this.foldedNames.forEach((name, index) => {
      const at = name.indexOf(query);
      if (at < 0) return;
      count++;
      const isWord = ` ${name} `.includes(` ${query} `);
      const cost = name.length + 1e3 * (Number(at > 0) + 2 * Number(!isWord));
      if (best.length === MOST_LISTED && cost >= best[MOST_LISTED - 1][0]) return;
      best.push([cost, index]);
      best = best.sort((a, b) => a[0] - b[0]).slice(0, MOST_LISTED);
    });
    this.matches = best.map(([, index]) => index);
    const options = this.matches.map((index, row) =>
      element("div", {
        id: `match-${row}`,
        role: "option",
        textContent: this.names[index],
        onclick: () => this.pick(row),
      }),
    );
    const scope = this.names.length < this.total ? ` among the ${grouped(this.names.length)} drawn nodes` : "";
    const remark = count ? `and ${grouped(count - options.length)} more` : `No name${scope} contains that.`;
    if (!count || count > options.length)
      options.push(element("div", { role: "option", ariaDisabled: "true", textContent: remark }));
    this.list.replaceChildren(...options);
    this.list.hidden = false;
    this.activate(0);
  }

  /** @param {number} active */
  activate(active) {
    this.active = active;
    this.matches.forEach((_, row) => {
      this.list.children[row].ariaSelected = `${row === active}`;
    });
    this.input.ariaActiveDescendantElement = this.list.children[active] ?? null;
  }

  /** @param {number} row */
  pick(row) {
    const index = this.matches[row];
    if (index === undefined) return;
    this.input.value = this.names[index];
    this.close();
    this.onPick(index);
  }

  close() {
    this.list.hidden = true;
    this.input.ariaActiveDescendantElement = null;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    event.stopPropagation();
    const shift = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!shift && event.key !== "Enter") return;
    event.preventDefault();
    if (this.list.hidden) this.find();
    if (this.list.hidden) return;
    if (shift) this.activate((this.active + shift + this.matches.length) % this.matches.length);
    else this.pick(this.active);
  }
}
