// The buttons, menus, legend and tooltip around the canvas. They show the player's state, and act on it.

import { element, grouped, part } from "./dom.js";
import { openFigure } from "./figure.js";
import { CHANGE_FILTERS, CHANGES, frameAt, hasChanges, scoresAt, VERDICTS } from "./frames.js";
import { legendItems, legendKeys } from "./legend.js";
/** @import { Player } from "./player.js" */
/** @import { Viewport } from "./viewport.js" */

/** @type {Record<string, (player: Player) => void>} */
const BUTTONS = {
  scores: (player) => player.choose({ judge: false, focus: null }),
  verdicts: (player) => player.choose({ judge: true, focus: null }),
  lasso: (player) => player.toggleLasso(),
  neighbors: (player) => player.toggleNeighbors(),
  clear: (player) => player.choose({ node: null, region: null, expanded: [] }),
  zoomOut: (player) => player.zoomBy(1 / 1.5),
  zoomIn: (player) => player.zoomBy(1.5),
  fit: (player) => player.fit(),
  selected: (player) => player.zoomToSelected(),
  figure: openFigure,
  play: (player) => player.togglePlay(),
  back: (player) => player.stepBy(-1),
  forward: (player) => player.stepBy(1),
};

/** What the nodes that pass each filter are called. @type {Record<string, string>} */
const FILTERED = {
  mistakes: "with mistakes",
  disputes: "in dispute",
  changes: "mended or broken",
  mended: "mended",
  broken: "broken",
};

/** @param {Scene} scene @param {MapDetails} map @param {number} place */
function mapTip({ atlas, entries, panels }, { column, blank, notes }, place) {
  const { scores, total } = scoresAt(panels[0], 0, place);
  const values = entries.filter(({ index }) => scores.has(index)).map(({ name }) => name);
  const text = values.join(", ") || (total ? "other" : blank);
  return [atlas.names[place], notes?.[place] ?? "", `${column}: ${text}`];
}

export class Controls {
  legendOf = "";

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    for (const [name, act] of Object.entries(BUTTONS)) this.button(name).onclick = () => act(player);
    const [scrub, focus, only] = [".scrub", ".focus", ".only"].map((selector) => this.find(selector));
    scrub.oninput = () => player.goTo(scrub.valueAsNumber);
    scrub.onchange = () => player.report();
    focus.onchange = () => player.choose({ focus: focus.value ? Number(focus.value) : null, judge: false });
    only.onchange = () => player.choose({ only: only.value || null });
  }

  /** @param {string} selector */
  find(selector) {
    return part(this.player.root, selector);
  }

  /** @param {string} name */
  button(name) {
    return this.find(`[data-do=${name}]`);
  }

  /** Touching what has not changed would make the browser lay the page out in every frame. @param {HTMLElement} target @param {object} values */
  set(target, values) {
    for (const [name, value] of Object.entries(values))
      if (Reflect.get(target, name) !== value) Reflect.set(target, name, value);
  }

  update() {
    const { scene, view, network, timeline, isLassoing } = this.player;
    const step = Math.round(timeline.time);
    const isJudged = scene.panels.some(({ frames }) => !frames.length || frames.at(-1)?.verdicts);
    const isExplored = Boolean(scene.explores) || !(scene.sketch || network.isSmall);
    this.set(this.find(".transport"), { hidden: timeline.last === 0 });
    this.set(this.button("play"), { textContent: timeline.isPlaying ? "Pause" : "Play" });
    this.set(this.find(".scrub"), { max: `${timeline.last}`, value: `${step}` });
    this.set(this.find(".counter"), { textContent: `Step ${step} of ${timeline.last}` });
    this.set(this.find(".search"), { hidden: !(isExplored || scene.directory) || Boolean(this.player.onFilter) });
    this.set(this.button("selected"), { hidden: !(scene.selected && this.player.painters[0].nAmong) });
    this.set(this.find(".modes"), { hidden: !isJudged });
    this.set(this.button("scores"), { ariaPressed: `${!view.judge}` });
    this.set(this.button("verdicts"), { ariaPressed: `${view.judge}` });
    this.set(this.find(".only"), { hidden: !((isJudged || hasChanges(scene)) && isExplored), value: view.only ?? "" });
    this.set(this.find("[value=mistakes]"), { hidden: !isJudged });
    this.set(this.find("[value=disputes]"), { hidden: !isJudged });
    const isCompared = scene.panels.length > 1;
    const textContent = isCompared ? "Disagreements" : "Disagreements (choose a method beside)";
    this.set(this.find("[value=disputes]"), { disabled: !isCompared, textContent });
    for (const name of Object.keys(CHANGE_FILTERS))
      this.set(this.find(`.only [value=${name}]`), { hidden: !hasChanges(scene), disabled: !hasChanges(scene) });
    this.set(this.button("lasso"), { hidden: !scene.explores, ariaPressed: `${isLassoing}` });
    const isExpanded = view.node !== null && view.expanded.includes(view.node);
    this.set(this.button("neighbors"), {
      hidden: !scene.explores || Boolean(scene.map) || view.node === null,
      ariaPressed: `${isExpanded}`,
    });
    this.set(this.button("clear"), {
      hidden: !isExplored || Boolean(scene.map) || (view.node === null && !view.region && !view.expanded.length),
    });
    this.set(this.find(".extent"), { textContent: this.extent() });
    this.updateLegend();
  }

  /** How much of the network the picture shows. */
  extent() {
    const { network, painters, view, scene } = this.player;
    const { count, atlas } = network;
    if (scene.sketch || (network.isSmall && count === atlas.total)) return "";
    const share = ((100 * count) / atlas.total).toPrecision(2);
    const parts = [
      count === atlas.total
        ? `All ${grouped(count)} nodes`
        : `${grouped(count)} of ${grouped(atlas.total)} nodes (${Number(share)}%)`,
    ];
    const [{ among, linkStride }] = painters;
    if (among) {
      const counts = painters
        .slice(0, view.only === "mistakes" ? scene.panels.length : 1)
        .map(({ nAmong }) => grouped(nAmong));
      const kind = FILTERED[view.only ?? ""] ?? (scene.selected ? "selected" : "singled out");
      parts.push(`${counts.join(" and ")} ${kind}`);
    }
    if (linkStride > 1 && !scene.map?.smallMaps) parts.push(`1 link in ${grouped(linkStride)} drawn`);
    return parts.join(" · ");
  }

  updateLegend() {
    const { player } = this;
    const { scene, view } = player;
    const keys = legendKeys(scene, view, player.viewports()[0].sizeEnds);
    const text = JSON.stringify([keys, scene.map ? null : scene.entries, view.focus]);
    if (text === this.legendOf) return;
    this.legendOf = text;
    const items = legendItems(keys, view.focus, (focus) => {
      const { scene } = player;
      const name = scene.entries.find(({ index }) => index === focus)?.name;
      if (player.onFilter && scene.map && name) return player.onFilter(["is", scene.map.column, name]);
      player.choose({ focus, judge: false });
      this.updateLegend();
      this.find(`.legend [value="${focus ?? view.focus}"]`)?.focus();
    });
    this.find(".legend").replaceChildren(...items);
    const choices = (scene.map ? [] : scene.entries).map(({ index, name }) => new Option(name, `${index}`));
    this.find(".focus").replaceChildren(new Option(`All ${scene.noun}s`, ""), ...choices);
    Object.assign(this.find(".focus"), { value: view.focus ?? "", hidden: Boolean(scene.sketch || scene.map) });
  }

  /** @param {number} place @param {Viewport} viewport */
  showTip(place, viewport) {
    const { scene, timeline, surface } = this.player;
    const tip = this.find(".tip");
    this.set(tip, { hidden: place < 0 });
    if (place < 0) return;
    const { names, truths, truthOf, hasTruth } = viewport.network.atlas;
    const [step, isKnown] = [Math.round(timeline.time), (viewport.panel.known ?? scene.known)?.[place]];
    const truth = `${isKnown ? "Known" : scene.known ? "Hidden" : "Labels"}: ${truths[truthOf[place]] || "no labels"}`;
    const best = [...scoresAt(viewport.panel, step, place).scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, isKnown ? 0 : 4)
      .map(([entry, score]) => `${score.toFixed(2)}  ${scene.entries.find(({ index }) => index === entry)?.name}`);
    const verdict = VERDICTS[frameAt(viewport.panel, step)?.verdicts?.[place] ?? 0];
    const lines = scene.map
      ? mapTip(scene, scene.map, place)
      : [names[place], hasTruth[place] ? truth : "True labels unknown", ...best];
    if (verdict) lines.push(`${verdict.mark} ${verdict.name}`);
    const change = CHANGES.find(({ code }) => code === frameAt(viewport.panel, step)?.changes?.[place]);
    if (change) lines.push(`${change.way > 0 ? "▲" : "▼"} ${change.name} since the baseline`);
    tip.replaceChildren(...lines.map((textContent) => element("div", { textContent })));
    const [x, y, gap] = [viewport.left + viewport.x(place), viewport.top + viewport.y(place), viewport.radius + 12];
    const left = x + gap + tip.offsetWidth > surface.width ? x - gap - tip.offsetWidth : x + gap;
    tip.style.left = `${Math.max(0, left)}px`;
    tip.style.top = `${Math.max(0, Math.min(y - 12, surface.height - tip.offsetHeight))}px`;
  }
}
