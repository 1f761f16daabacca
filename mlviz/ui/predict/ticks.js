// The labels that are ticked for one node, before they are saved.

/** @typedef {{name: string, color: string, score?: number, isPredicted?: boolean}} Label */

export class Ticks {
  /** @param {Label[]} labels @param {string[] | null} current @param {boolean} takesOne */
  constructor(labels, current, takesOne) {
    this.labels = [...labels];
    this.current = current;
    this.takesOne = takesOne;
    /** Null until something is chosen. An empty list says that the node has no label. */
    this.names = current && [...current];
    this.offer(current ?? []);
  }

  /** @param {string} name @returns {Label} */
  static unscored(name) {
    return { name, color: "#9AA0A8" };
  }

  get isChanged() {
    const { names, current } = this;
    if (!names || !current) return names !== current;
    return names.length !== current.length || names.some((name) => !current.includes(name));
  }

  /** @param {string | null} name Null stands for "no label". */
  has(name) {
    return name === null ? this.names?.length === 0 : Boolean(this.names?.includes(name));
  }

  /** @param {string | null} name */
  toggle(name) {
    if (name === null) this.names = this.has(null) ? null : [];
    else if (!this.has(name)) this.add([name]);
    else this.names = this.names && this.names.length > 1 ? this.names.filter((each) => each !== name) : null;
  }

  /** @param {string[]} names */
  add(names) {
    this.names = [...new Set([...(this.takesOne ? [] : (this.names ?? [])), ...names])];
    this.offer(names);
  }

  /** @param {string[]} names */
  offer(names) {
    const unlisted = names.filter((name) => !this.labels.some((label) => label.name === name));
    this.labels.push(...unlisted.map(Ticks.unscored));
  }

  /**
   * Tick what was typed: a label in any letter case, several with commas between them, or a new one.
   * @param {string} text @param {string[]} existing
   */
  addTyped(text, existing) {
    const find = (/** @type {string} */ typed) =>
      existing.find((name) => name === typed) ?? existing.find((name) => name.toLowerCase() === typed.toLowerCase());
    const whole = text.trim();
    const parts = whole.split(/\s*[,|;]\s*/).filter(Boolean);
    const isList = !find(whole) && parts.some(find);
    if (whole) this.add((isList ? parts : [whole]).map((part) => find(part) ?? part));
  }
}
