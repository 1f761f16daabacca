// What the colors and shapes on screen mean: under the picture, and in a downloaded one.

import { traceTriangle } from "./changes.js";
import { linkEntriesOf } from "./colored_links.js";
import { element } from "./dom.js";
import { CHANGES, FOCUS_COLOR, hasChanges, OTHER, VERDICTS } from "./frames.js";
import { write } from "./names.js";
import { inkOn } from "./nodes.js";

/** @typedef {{name: string, color?: string | null, mark?: string, shape?: string, index?: number, ramp?: Ramp, radius?: number, way?: number}} Key
 * @typedef {{colors: string[], ticks: [number, string][]}} Ramp */

const RAMP_WIDTH = 300;

/** @param {Scene} scene @param {View} view @param {number[]} sizeEnds @returns {Key[]} */
export function legendKeys(scene, { judge, focus }, sizeEnds) {
  const known = scene.known ? [{ name: "known", shape: "known" }] : [];
  const changes = hasChanges(scene) ? CHANGES.map((change) => ({ ...change, shape: "change" })) : [];
  if (judge) {
    const verdicts = VERDICTS.filter((verdict) => verdict !== null);
    return [...verdicts, ...known, { name: "not scored", shape: "blank" }, ...changes, ...linkEntriesOf(scene)];
  }
  if (scene.map?.smallMaps) return [];
  if (scene.map) return [...linkKeys(scene.map), ...mapKeys(scene.entries, scene.map, sizeEnds), ...known];
  const listed = scene.entries.filter(({ inLegend, index }) => inLegend || index === focus);
  return [
    ...listed.map((entry) => ({ ...entry, color: entry.color ?? FOCUS_COLOR })),
    ...(scene.entries.some(({ color }) => !color) ? [{ name: "other", color: OTHER }] : []),
    ...known,
    ...(scene.known ? [{ name: "not reached", shape: "blank" }] : []),
    ...changes,
  ];
}

/** @param {MapDetails} map @returns {Key[]} */
function linkKeys({ links }) {
  if (!links) return [];
  const types = links.types.length > 1 ? links.types : [];
  return [
    ...types.flatMap((name, type) => (name ? [{ name, color: links.colors[type], shape: "link" }] : [])),
    ...(links.isSigned ? [{ name: "negative link", shape: "dashed" }] : []),
  ];
}

/** Swatches for values, and a scale for numbers and dates. @param {Entry[]} entries @param {MapDetails} map @param {number[]} sizeEnds @returns {Key[]} */
function mapKeys(entries, { column, ticks, blank, hasOthers, sizes }, sizeEnds) {
  const colors = entries.map(({ color }) => color ?? OTHER);
  return [
    ...(ticks ? [{ name: column, ramp: { colors, ticks } }] : entries.filter(({ inLegend }) => inLegend)),
    ...(hasOthers ? [{ name: "other", color: OTHER }] : []),
    ...(blank ? [{ name: blank, shape: "blank" }] : []),
    ...(sizes?.ends.map((name, end) => ({ name, shape: "blank", radius: Math.round(2 * sizeEnds[end]) / 2 })) ?? []),
  ];
}

/** @param {Ramp} ramp */
function rampItem({ colors, ticks }) {
  const steps = colors.map((color) => Object.assign(element("i"), { style: `background: ${color}` }));
  const marks = ticks.map(([at, textContent]) =>
    Object.assign(element("span", { textContent }), { style: `--at: ${100 * at}%` }),
  );
  return element("span", { className: "ramp" }, ...steps, ...marks);
}

/** @param {Key[]} keys @param {number | null} focus @param {(focus: number | null) => void} onFocus */
export function legendItems(keys, focus, onFocus) {
  return keys.map(({ name, color, mark, shape, index, ramp, radius, way }) => {
    if (ramp) return element("span", {}, element("span", { textContent: name }), rampItem(ramp));
    const swatch = element("span", { className: `swatch ${shape ?? ""}`, textContent: mark ?? "" });
    if (way) Object.assign(swatch, { textContent: way > 0 ? "▲" : "▼" }).style.color = color ?? "";
    else if (color) Object.assign(swatch.style, { background: color, color: inkOn(color) });
    if (radius)
      Object.assign(swatch.style, { minWidth: `${2 * radius}px`, height: `${2 * radius}px`, borderRadius: "50%" });
    const text = element("span", { textContent: name });
    if (index === undefined) return element("span", {}, swatch, text);
    const onclick = () => onFocus(index === focus ? null : index);
    const button = { title: `Show only ${name}.`, ariaPressed: `${index === focus}`, value: `${index}`, onclick };
    return element("button", button, swatch, text);
  });
}

/**
 * The keys in rows from the origin down. Returns their height.
 * @param {CanvasRenderingContext2D} context @param {Key[]} keys @param {Surface} surface
 */
export function paintLegend(context, keys, surface) {
  const font = `13px ${surface.font}`;
  let [x, y] = [0, 10];
  for (const { name, color, mark, shape, ramp, radius, way } of keys) {
    context.font = font;
    const width = context.measureText(name).width + 36 + (ramp ? RAMP_WIDTH + 24 : 0);
    if (x && x + width > surface.width) [x, y] = [0, y + 22];
    write(context, name, x + (ramp ? 0 : 21), y, font, surface.ink, null, "left");
    if (ramp) {
      const [left, step] = [x + width - RAMP_WIDTH - 46, RAMP_WIDTH / ramp.colors.length];
      for (const [place, fillStyle] of ramp.colors.entries())
        Object.assign(context, { fillStyle }).fillRect(left + place * step, y - 9, step + 0.5, 9);
      for (const [at, text] of ramp.ticks)
        write(context, text, left + at * RAMP_WIDTH, y + 8, `11px ${surface.font}`, surface.ink);
    } else if (way) {
      context.beginPath();
      traceTriangle(context, x + 8, y, 6, way);
      Object.assign(context, { fillStyle: color ?? surface.ink }).fill();
    } else if (shape === "dashed") {
      for (const left of [x, x + 6, x + 12])
        Object.assign(context, { fillStyle: surface.ink }).fillRect(left, y - 1, 4, 2);
    } else if (shape === "link") {
      Object.assign(context, { fillStyle: color }).fillRect(x, y - 1.5, 16, 3);
    } else {
      context.beginPath();
      if (shape === "known") context.rect(x + 2, y - 6, 12, 12);
      else context.arc(x + 8, y, radius ?? (shape ? 5 : 9), 0, 2 * Math.PI);
      Object.assign(context, {
        fillStyle: color ?? OTHER,
        strokeStyle: surface.ink,
        lineWidth: shape === "known" ? 2 : 1,
      });
      if (shape) context.stroke();
      else context.fill();
      if (mark && color) write(context, mark, x + 8, y, `700 10px ${surface.font}`, inkOn(color));
    }
    x += width;
  }
  return y + 18;
}
