// As much of a canvas's interface as the painters use, writing SVG. So a figure is drawn by the same code as the screen.

import { contextOf, element } from "./dom.js";

const STYLES = ["fillStyle", "strokeStyle", "globalAlpha", "lineWidth", "font", "textAlign", "dash", "group"];

/** @param {number[]} numbers */
function rounded(...numbers) {
  return numbers.map((number) => Number(number.toFixed(2))).join(" ");
}

export class SvgContext {
  fillStyle = "#000";
  strokeStyle = "#000";
  globalAlpha = 1;
  lineWidth = 1;
  font = "";
  textAlign = "left";
  dash = "";
  path = "";
  nClips = 0;
  /** @type {object[]} */
  saved = [];
  root = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  /** @type {Element} What is drawn next goes in here. */
  group = this.root;
  ruler = contextOf(element("canvas"));

  /** @param {number} width @param {number} height @param {number} density Of embedded images. */
  constructor(width, height, density) {
    this.density = density;
    for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }))
      this.root.setAttribute(name, `${value}`);
  }

  /** @param {string} tag @param {Record<string, unknown>} attributes Those that are false or empty are left out. */
  add(tag, attributes, parent = this.group) {
    const made = parent.appendChild(document.createElementNS(this.root.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes))
      if (value !== false && value !== "") made.setAttribute(name, `${value}`);
    return made;
  }

  /** @param {boolean} isStroke */
  ink(isStroke) {
    const opacity = this.globalAlpha < 1 && this.globalAlpha.toFixed(3);
    if (!isStroke) return { fill: this.fillStyle, opacity };
    const line = { "stroke-width": this.lineWidth, "stroke-dasharray": this.dash, "stroke-linejoin": "round" };
    return { fill: "none", stroke: this.strokeStyle, opacity, ...line };
  }

  /** @param {string} text @param {number} x @param {number} y @param {boolean} isStroke */
  fillText(text, x, y, isStroke = false) {
    const [, weight, size, family] = this.font.match(/^(\d+ )?([\d.]+)px (.*)/) ?? [];
    const font = { "font-family": family, "font-size": size, "font-weight": weight?.trim() ?? "" };
    const place = { x: rounded(x), y: rounded(y + 0.33 * Number(size)) };
    const anchor = { "text-anchor": this.textAlign === "center" && "middle" };
    // XML has no way to write control characters.
    this.add("text", { ...place, ...font, ...anchor, ...this.ink(isStroke) }).textContent = text.replace(
      /\p{Cc}/gu,
      " ",
    );
  }

  /** @type {CanvasRenderingContext2D["arc"]} */
  arc(x, y, radius, from, to) {
    const at = (/** @type {number} */ angle) => rounded(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
    const half = `A${rounded(radius, radius)} 0 0 1 `;
    this.path += `${this.path ? "L" : "M"}${at(from)}${half}${at((from + to) / 2)}${half}${at(to)}`;
  }

  clip() {
    const id = `clip${++this.nClips}`;
    this.add("path", { d: this.path }, this.add("clipPath", { id }));
    this.group = this.add("g", { "clip-path": `url(#${id})` });
  }

  /** @param {ImageData} image @param {number} left @param {number} top */
  putImageData(image, left, top) {
    const canvas = element("canvas", { width: image.width, height: image.height });
    contextOf(canvas).putImageData(image, 0, 0);
    const [x, y, width, height] = [left, top, image.width, image.height].map((pixels) => pixels / this.density);
    this.add("image", { x, y, width, height }).setAttributeNS(
      "http://www.w3.org/1999/xlink",
      "xlink:href",
      canvas.toDataURL(),
    );
  }

  /** @type {(text: string, x: number, y: number) => void} */
  strokeText = (text, x, y) => this.fillText(text, x, y, true);
  /** @type {(text: string) => TextMetrics} */
  measureText = (text) => Object.assign(this.ruler, { font: this.font }).measureText(text);
  /** @type {(...point: Point) => void} */
  moveTo = (x, y) => Object.assign(this, { path: `${this.path}M${rounded(x, y)}` });
  /** @type {(...point: Point) => void} */
  lineTo = (x, y) => Object.assign(this, { path: `${this.path}${this.path ? "L" : "M"}${rounded(x, y)}` });
  /** @type {(...box: number[]) => void} */
  rect = (x, y, width, height) =>
    Object.assign(this, {
      path: `${this.path}M${rounded(x, y)}h${rounded(width)}v${rounded(height)}h${rounded(-width)}Z`,
    });
  roundRect = this.rect;
  /** @type {(...box: number[]) => void} */
  fillRect = (x, y, width, height) => this.add("rect", { x, y, width, height, ...this.ink(false) });
  /** @type {(...shift: Point) => void} */
  translate = (x, y) => Object.assign(this, { group: this.add("g", { transform: `translate(${x} ${y})` }) });
  /** @type {(dashes: number[]) => void} */
  setLineDash = (dashes) => Object.assign(this, { dash: dashes.join(" ") });
  beginPath = () => Object.assign(this, { path: "" });
  closePath = () => Object.assign(this, { path: `${this.path}Z` });
  fill = (rule = "") => this.path && this.add("path", { d: this.path, "fill-rule": rule, ...this.ink(false) });
  stroke = () => this.path && this.add("path", { d: this.path, ...this.ink(true) });
  save = () => this.saved.push(Object.fromEntries(STYLES.map((name) => [name, Reflect.get(this, name)])));
  restore = () => Object.assign(this, this.saved.pop());
}
