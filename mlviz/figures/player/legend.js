// What the colors and shapes on screen mean: under the picture, and in a downloaded one.

import { contextOf, element } from "./dom.js";
import { FOCUS_COLOR, OTHER, VERDICTS } from "./frames.js";
import { write } from "./names.js";
import { inkOn } from "./nodes.js";

/** @typedef {{name: string, color?: string | null, mark?: string, shape?: string, index?: number}} Key */

/** @param {Scene} scene @param {View} view @returns {Key[]} */
export function legendKeys(scene, { judge, focus }) {
  const known = scene.known ? [{ name: "known", shape: "known" }] : [];
  if (judge)
    return [...VERDICTS.filter((verdict) => verdict !== null), ...known, { name: "not scored", shape: "blank" }];
  const listed = scene.entries.filter(({ inLegend, index }) => inLegend || index === focus);
  return [
    ...listed.map((entry) => ({ ...entry, color: entry.color ?? FOCUS_COLOR })),
    ...(scene.entries.some(({ color }) => !color) ? [{ name: "other", color: OTHER }] : []),
    ...known,
    ...(scene.known ? [{ name: "not reached", shape: "blank" }] : []),
  ];
}

/** @param {Key[]} keys @param {number | null} focus @param {(focus: number | null) => void} onFocus */
export function legendItems(keys, focus, onFocus) {
  return keys.map(({ name, color, mark, shape, index }) => {
    const swatch = element("span", { className: `swatch ${shape ?? ""}`, textContent: mark ?? "" });
    if (color) Object.assign(swatch.style, { background: color, color: inkOn(color) });
    const text = element("span", { textContent: name });
    if (index === undefined) return element("span", {}, swatch, text);
    const onclick = () => onFocus(index === focus ? null : index);
    const button = { title: `Show only ${name}.`, ariaPressed: `${index === focus}`, value: `${index}`, onclick };
    return element("button", button, swatch, text);
  });
}

/**
 * A canvas with the keys under what `paint` draws.
 * @param {Key[]} keys @param {Surface} surface @param {(context: CanvasRenderingContext2D) => void} paint
 */
export function withLegend(keys, surface, paint) {
  const canvas = element("canvas");
  const context = contextOf(canvas);
  const font = `13px ${surface.font}`;
  let [x, y] = [12, surface.height + 14];
  context.font = font;
  const placed = keys.map((key) => {
    const width = context.measureText(key.name).width + 36;
    if (x > 12 && x + width > surface.width) [x, y] = [12, y + 22];
    x += width;
    return { ...key, x: x - width, y };
  });
  Object.assign(canvas, { width: surface.density * surface.width, height: surface.density * (y + 18) });
  context.scale(surface.density, surface.density);
  context.fillStyle = surface.paper;
  context.fillRect(0, 0, surface.width, y + 18);
  paint(context);
  for (const { name, color, mark, shape, x, y } of placed) {
    context.beginPath();
    if (shape === "known") context.rect(x + 2, y - 6, 12, 12);
    else context.arc(x + 8, y, shape ? 5 : 9, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: color, strokeStyle: surface.ink, lineWidth: shape === "known" ? 2 : 1 });
    if (shape) context.stroke();
    else context.fill();
    if (mark && color) write(context, mark, x + 8, y, `700 10px ${surface.font}`, inkOn(color));
    write(context, name, x + 21, y, font, surface.ink, null, "left");
  }
  return canvas;
}
