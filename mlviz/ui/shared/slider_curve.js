// Draws a metric along a slider's track.

/** @import { ControlCurve, ControlData, CurvePoint } from "./control.js" */

/** @param {HTMLElement} root @param {ControlCurve | null} curve @param {ControlData<number>} data */
export function drawCurve(root, curve, { values }) {
  /** The share of the track at which the thumb has a point's value. @param {CurvePoint} point */
  const across = (point) => {
    const place = values.findIndex((value) => value >= Number(point.value));
    return place < 0 ? 1 : place / (values.length - 1);
  };
  /** @param {CurvePoint[]} points */
  const path = (points) =>
    points.map((point, place) => `${place ? "L" : "M"}${across(point)} ${1 - point.height}`).join("");
  const line = path(curve?.points ?? []);
  const paths = {
    line,
    area: line && `${line}V9H0Z`,
    ghost: path(curve?.ghost ?? []),
    level: curve ? `M0 ${1 - curve.level}H1` : "",
  };
  for (const [name, outline] of Object.entries(paths)) root.querySelector(`.${name}`)?.setAttribute("d", outline);

  const mark = /** @type {HTMLElement} */ (root.querySelector(".best"));
  const best = curve?.points[curve.best ?? -1];
  mark.hidden = !best;
  if (!curve || !best) return;
  mark.style.setProperty("--x", `${100 * across(best)}%`);
  mark.style.setProperty("--y", `${100 * (1 - best.height)}%`);
  // The gain stands above the curve where there is room.
  mark.style.setProperty("--drop", best.height > 0.75 ? "7px" : "-7px");
  mark.classList.toggle("on-the-right", across(best) > 0.7);
  Object.assign(mark.children[0], { textContent: curve.gain });
  Object.assign(root.querySelector("input") ?? {}, { title: curve.summary });
}
