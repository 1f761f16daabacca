// A node's neighborhood: its links fan out to a row for each neighbor.

/**
 * @typedef {{name: string, color: string}} Chip
 * @typedef {{node: number, name: string, isKnown: boolean, strength: number, labels: Chip[]}} Neighbor
 */

const ROW = 22;
const FAN = 44;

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

/** @param {Neighbor[]} neighbors @param {((node: number) => void) | null} onPick */
export function neighborhood(neighbors, onPick) {
  const center = (Math.min(neighbors.length, 7) * ROW) / 2;
  const size = { width: `${FAN + 8}`, height: `${neighbors.length * ROW}`, "aria-hidden": "true" };
  const fan = element("svg", size, ...neighbors.flatMap((each, place) => spoke(each, center, (place + 0.5) * ROW)));
  if (neighbors.length) fan.append(element("circle", { cx: "7", cy: `${center}`, r: "6", class: "desk-self" }));
  return [fan, element("div", {}, ...neighbors.map((each) => neighborRow(each, onPick)))];
}

/**
 * Squares are known nodes and circles are not, as in every drawing.
 * @param {Neighbor} neighbor @param {number} from @param {number} y
 */
function spoke({ isKnown, strength, labels }, from, y) {
  const curve = `M7 ${from} C${FAN / 2} ${from} ${FAN / 2} ${y} ${FAN} ${y}`;
  const fill = labels[0]?.color ?? "#9AA0A8";
  return [
    element("path", { d: curve, "stroke-width": `${0.6 + 1.6 * strength}` }),
    isKnown
      ? element("rect", { x: `${FAN - 5}`, y: `${y - 5}`, width: "10", height: "10", fill })
      : element("circle", { cx: `${FAN}`, cy: `${y}`, r: "5", fill }),
  ];
}

/** @param {Neighbor} neighbor @param {((node: number) => void) | null} onPick */
function neighborRow({ node, name, isKnown, labels }, onPick) {
  const names = labels.map((label) => label.name).join(", ");
  const kind = isKnown ? "known" : names ? "predicted" : "unknown";
  const row = element(
    onPick ? "button" : "div",
    { class: "desk-neighbor", style: `height: ${ROW}px`, title: `${name} (${kind}): ${names}` },
    element("span", {}, name),
    element("span", { class: `desk-${kind}` }, names || (isKnown ? "no label" : "unknown")),
  );
  if (onPick) row.addEventListener("click", () => onPick(node));
  return row;
}
