// A lassoed region and the camera, as text for the address. Each names its layout, since it means nothing in another.

const MOST_CORNERS = 32;
const UNITS = 10_000;
const LAYOUT_LETTERS = 6;

/** A sketch keeps its coordinates through every edit. @param {Scene} scene */
export function layoutName({ sketch, atlas }) {
  return sketch ? "sketch" : atlas.layout.slice(0, LAYOUT_LETTERS);
}

/** view.py reads this. @param {Point[]} path @param {Scene} scene */
export function regionText(path, scene) {
  const stride = Math.ceil(path.length / MOST_CORNERS);
  const corners = path.filter((_, index) => index % stride === 0);
  if (corners.length < 3) return null;
  return [layoutName(scene), ...corners.flat().map((value) => Math.round(value * UNITS))].join("_");
}

/** @param {string | null} text @param {Scene} scene @returns {Point[]} */
export function regionCorners(text, scene) {
  const values = numbersIn(text, scene).map((number) => number / UNITS);
  return Array.from({ length: values.length >> 1 }, (_, corner) => [values[2 * corner], values[2 * corner + 1]]);
}

/** The closer the camera, the more digits its center needs. @param {Camera} camera @param {Scene} scene */
export function cameraText({ zoom, center }, scene) {
  const digits = 4 + Math.max(0, Math.floor(Math.log10(zoom)));
  return [layoutName(scene), ...[zoom, ...center].map((value) => Number(value.toFixed(digits)))].join("_");
}

/** @param {string | null} text @param {Scene} scene @returns {Camera | null} */
export function cameraIn(text, scene) {
  const [zoom, x, y] = numbersIn(text, scene);
  return zoom > 0 && Number.isFinite(zoom + x + y) ? { zoom, center: [x, y] } : null;
}

/** @param {string | null} text @param {Scene} scene */
function numbersIn(text, scene) {
  const [name, ...numbers] = text?.split("_") ?? [];
  return name === layoutName(scene) ? numbers.map(Number) : [];
}
