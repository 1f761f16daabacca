// A lassoed region, as text for the address. It names its layout, since it means nothing in another. See region.py.

const MOST_CORNERS = 32;
const UNITS = 10_000;
const LAYOUT_LETTERS = 6;

/** @param {Point[]} path @param {Atlas} atlas */
export function regionText(path, { layout }) {
  const stride = Math.ceil(path.length / MOST_CORNERS);
  const corners = path.filter((_, index) => index % stride === 0);
  if (corners.length < 3) return null;
  return [layout.slice(0, LAYOUT_LETTERS), ...corners.flat().map((value) => Math.round(value * UNITS))].join("_");
}

/** @param {string | null} text @param {Atlas} atlas @returns {Point[]} */
export function regionCorners(text, { layout }) {
  const [name, ...numbers] = text?.split("_") ?? [];
  if (name !== layout.slice(0, LAYOUT_LETTERS)) return [];
  const values = numbers.map((number) => Number(number) / UNITS);
  return Array.from({ length: values.length >> 1 }, (_, corner) => [values[2 * corner], values[2 * corner + 1]]);
}
