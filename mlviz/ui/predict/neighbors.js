// A node's neighborhood: a row for each neighbor, with its links and its labels.

/**
 * @typedef {{name: string, color: string}} Chip
 * @typedef {{
 *   node: number, name: string, text: string, isKnown: boolean, strength: number, isNegative: boolean, links: string[],
 *   labels: Chip[], otherwise: string,
 * }} Neighbor `otherwise` is said in place of no labels.
 */

/**
 * An element with text for its content, so that no name is ever read as markup.
 * @param {string} name @param {Record<string, string>} attributes @param {...(Node | string)} content
 */
export function element(name, attributes, ...content) {
  const isDrawn = ["svg", "path", "rect", "circle"].includes(name);
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...content);
  return made;
}

/** @param {Chip} label */
export function chip({ name, color }) {
  return element("span", { class: "mlviz-chip", style: `--chip: ${color}` }, name);
}

/**
 * A link and its far end. Squares are known nodes and circles are not, as in every drawing.
 * @param {Neighbor} neighbor
 */
function spoke({ isKnown, isNegative, strength, labels }) {
  const fill = labels[0]?.color ?? "#9AA0A8";
  const look = { "stroke-width": `${0.8 + 2.2 * strength}`, "stroke-dasharray": isNegative ? "3 2" : "none" };
  return element(
    "svg",
    { width: "28", height: "18", "aria-hidden": "true" },
    element("path", { d: "M0 9H18", ...look }),
    isKnown
      ? element("rect", { x: "16", y: "4", width: "10", height: "10", fill })
      : element("circle", { cx: "21", cy: "9", r: "5", fill }),
  );
}

/** @param {Neighbor} neighbor @param {((node: number) => void) | null} onPick */
export function neighborRow(neighbor, onPick) {
  const { node, name, text, isKnown, links, labels, otherwise } = neighbor;
  const names = labels.map((label) => label.name).join(", ");
  const unsure = names ? "predicted" : "unknown";
  const said = names && !isKnown ? `${names} (predicted)` : names || otherwise;
  const row = element(
    onPick ? "button" : "div",
    { class: "desk-neighbor", title: `${name}: ${said}` },
    spoke(neighbor),
    element("span", {}, name),
    element("span", { class: `desk-${isKnown ? "known" : unsure}` }, names || otherwise),
  );
  if (links.some(Boolean)) row.append(element("small", {}, links.join("; ")));
  if (text) row.append(element("q", {}, text));
  if (onPick) row.addEventListener("click", () => onPick(node));
  return row;
}
