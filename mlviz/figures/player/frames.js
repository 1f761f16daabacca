// Reading a panel's frames: scores, verdicts, and which nodes a filter lets through.

/** @import { Network } from "./network.js" */

export const OTHER = "#9AA0A8";
export const VERDICTS = [
  null,
  { name: "Right", color: "#0072B2", mark: "✓" },
  { name: "Partly right", color: "#F0E442", mark: "≈" },
  { name: "Wrong", color: "#D55E00", mark: "✗" },
];
const RIGHT = 1;
/** Since the baseline. A mark without a color has the page's ink. */
export const CHANGES = [
  { code: 1, name: "mended", color: null, way: 1 },
  { code: 2, name: "broken", color: "#E0003C", way: -1 },
];
/** The filters that go by those, with the codes that each lets through. @type {Record<string, number[]>} */
export const CHANGE_FILTERS = { changes: [1, 2], mended: [1], broken: [2] };
/** What the one entry in focus is drawn in, if it has no color of its own. */
export const FOCUS_COLOR = "#0072B2";

/** The frame of a step, or the latest before it, or else the first there is. @param {Panel} panel @param {number} time */
export function frameAt({ frames }, time) {
  const step = Math.round(time);
  return frames.findLast((frame, number) => frame && number <= step) ?? frames.find(Boolean) ?? null;
}

/** Whether the scene is held against a baseline. @param {Scene} scene */
export function hasChanges({ panels }) {
  return panels.some(({ frames }) => frames.some((frame) => frame?.changes));
}

/** A node's largest scores by entry. Between two steps, they glide. @param {Panel} panel @param {number} time @param {number} place */
export function scoresAt(panel, time, place) {
  /** @type {Map<number, number>} */
  const scores = new Map();
  let total = 0;
  for (const [step, weight] of [
    [Math.floor(time), 1 - (time % 1)],
    [Math.ceil(time), time % 1],
  ]) {
    const frame = weight > 0 && frameAt(panel, step);
    if (!frame) continue;
    const width = frame.entries.length / frame.totals.length;
    total += weight * frame.totals[place];
    for (let slot = place * width; slot < (place + 1) * width; slot++) {
      const score = (weight * frame.totals[place] * frame.shares[slot]) / 255;
      if (score > 0) scores.set(frame.entries[slot], score + (scores.get(frame.entries[slot]) ?? 0));
    }
  }
  return { scores, total };
}

/** A node's score for one entry, up to 1. @param {Frame} frame @param {number} place @param {number} entry */
export function scoreFor({ entries, shares, totals }, place, entry) {
  const width = entries.length / totals.length;
  for (let slot = place * width; slot < (place + 1) * width; slot++) {
    if (entries[slot] === entry) return Math.min(1, (totals[place] * shares[slot]) / 255);
  }
  return 0;
}

/**
 * A flag for each node that the view singles out in a panel, or null if it shows all alike.
 * @param {Scene} scene @param {Network} network @param {View} view @param {Panel} panel @param {number} time
 */
export function singledOut(scene, network, view, panel, time) {
  const verdicts = view.only === "mistakes" && frameAt(panel, time)?.verdicts;
  const [one, other] = view.only === "disputes" ? scene.panels.map((each) => frameAt(each, time)?.answers) : [];
  const codes = CHANGE_FILTERS[view.only ?? ""];
  // The first panel's changes hold for the baseline beside it too.
  const changes = codes && (frameAt(panel, time)?.changes ?? frameAt(scene.panels[0], time)?.changes);
  // A sample grows by the expanded nodes' neighbors. The whole network has them already, and fades the rest.
  const around = network.count === network.atlas.total ? network.around(view.expanded) : [];
  if (!verdicts && !changes && !(one && other) && !around.length) return scene.selected;
  const flags = new Uint8Array(network.count).fill(Number(!around.length));
  for (const place of around) flags[place] = 1;
  for (let place = 0; place < flags.length; place++) {
    const isLeftOut = (verdicts && verdicts[place] <= RIGHT) || (one && other && one[place] === other[place]);
    if (changes && !codes.includes(changes[place])) flags[place] = 0;
    if (isLeftOut || scene.selected?.[place] === 0) flags[place] = 0;
  }
  return flags;
}
