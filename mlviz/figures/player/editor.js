// The sandbox's tools. They change a sketch, as in sketch.py, and leave its scores to the server.

import { clamp, element, isTouched, part } from "./dom.js";
import { storage } from "./storage.js";
/** @import { Press } from "./gestures.js" */
/** @import { Player } from "./player.js" */
/** @import { Viewport } from "./viewport.js" */

const GRID = 100;
const MOST_UNDOS = 200;
/** Where the tab keeps the history, which so outlives a change of page and a reload. */
const STORE = "mlviz-sandbox";
/** With Shift, the arrows move a node. @type {Record<string, Point>} */
const NUDGES = { ArrowLeft: [-0.05, 0], ArrowRight: [0.05, 0], ArrowUp: [0, 0.05], ArrowDown: [0, -0.05] };
const TOOLS = [
  ["move", "Move", "Drag a node, or click it to see its arithmetic. Shift + arrows move the one pointed at."],
  ["add", "Add node", "Click an empty spot to add a node."],
  ["link", "Link", "Drag from one node to another, or click both, to link them or to remove their link."],
  ["erase", "Erase", "Click a node or a link to remove it."],
  ["hide", "Hide", "Click a labeled node to hide its labels from the methods, or to show them again."],
];

export class Editor {
  /** One of TOOLS, or a label's number. */
  tool = "move";
  /** The present sketch, as JSON. */
  text = "";
  /** @type {string[]} */
  history = [];
  /** Sketches that the server may still answer with, oldest first. @type {string[]} */
  sent = [];
  linkStart = -1;
  /** A link being dragged out. @type {{viewport: Viewport, from: number, to: Point} | null} */
  band = null;
  /** @type {(sketch: Sketch) => void} */
  onSketch = () => {};

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    Object.assign(this, JSON.parse(storage("sessionStorage").getItem(STORE) ?? "{}"));
    const labels = player.scene.entries.map(({ index, name }) => [
      `${index}`,
      name,
      `Click a node to give or take label ${name}.`,
    ]);
    this.buttons = [...TOOLS, ...labels].map(([value, textContent, title]) =>
      element("button", { textContent, title, value, onclick: () => this.choose(value) }),
    );
    this.undoButton = element("button", {
      textContent: "Undo",
      title: "Undo the last edit (Ctrl+Z).",
      onclick: () => this.undo(),
    });
    part(player.root, ".tools").replaceChildren(...this.buttons, this.undoButton);
    player.root.classList.add("editing");
    this.choose("move");
  }

  /** @param {string} tool */
  choose(tool) {
    Object.assign(this, { tool, linkStart: -1 });
    for (const button of this.buttons) button.ariaPressed = `${button.value === tool}`;
    this.say(this.buttons.find(({ value }) => value === tool)?.title ?? "");
  }

  /** @param {string} text */
  say(text) {
    part(this.player.root, ".hint").textContent = text;
  }

  keepHistory() {
    this.history = this.history.slice(-MOST_UNDOS);
    this.undoButton.disabled = !this.history.length;
    storage("sessionStorage").setItem(STORE, JSON.stringify({ text: this.text, history: this.history }));
  }

  /** Returns whether the scene is current. An answer to an earlier edit is not shown. @param {Scene} scene */
  receive(scene) {
    const text = JSON.stringify(scene.sketch);
    if (text !== this.text && this.sent.includes(text)) return false;
    if (this.text && text !== this.text) this.history.push(this.text);
    Object.assign(this, { text, sent: [] });
    this.keepHistory();
    return true;
  }

  /** @param {(sketch: Sketch) => void} change @returns {Sketch} */
  changed(change) {
    const sketch = JSON.parse(this.text);
    change(sketch);
    return sketch;
  }

  /** @param {(sketch: Sketch) => void} change */
  edit(change) {
    const sketch = this.changed(change);
    const { mostNodes = 0 } = this.player.scene;
    if (sketch.nodes.length > mostNodes) return this.say(`The graph is full at ${mostNodes} nodes. Erase one first.`);
    if (JSON.stringify(sketch) === this.text) return;
    this.history.push(this.text);
    this.send(sketch);
  }

  undo() {
    const earlier = this.history.pop();
    if (earlier) this.send(JSON.parse(earlier));
  }

  /** @param {Sketch} sketch */
  send(sketch) {
    this.sent.push(this.text);
    this.text = JSON.stringify(sketch);
    this.keepHistory();
    this.redraw(sketch);
    this.onSketch(sketch);
  }

  /** Shows a sketch at once, with the old scores if its nodes are the same. @param {Sketch} sketch */
  redraw({ nodes, links }) {
    const { player } = this;
    const { scene, network } = player;
    const places = Int32Array.from(nodes.keys());
    const positions = Float32Array.from(nodes.flatMap(([x, y]) => [x / GRID, y / GRID]));
    const names = nodes.map((_, place) => `${place + 1}`);
    const atlas = {
      ...scene.atlas,
      nodes: places,
      ranking: places,
      names,
      positions,
      links: Int32Array.from(links.flat()),
    };
    const blank = { panels: scene.panels.map((panel) => ({ ...panel, frames: [] })), known: null };
    if (nodes.length !== network.count) {
      // The nodes are numbered afresh, so the picked one is found again by its position.
      const spot = player.view.node === null ? "" : String(onGrid(network.position(player.view.node)));
      const node = nodes.findIndex(([x, y]) => String([x, y]) === spot);
      player.choose({ node: node < 0 ? null : node });
      this.linkStart = -1;
    }
    player.show({ ...scene, atlas, ...(nodes.length === network.count ? {} : blank) });
    player.controls.showTip(-1, player.viewports()[0]);
  }

  /** @param {Press} press @param {Point} position */
  onDrag({ place, viewport }, position) {
    if (place < 0) return false;
    if (this.tool === "link") this.band = { viewport, from: place, to: position };
    else this.redraw(this.changed(({ nodes }) => nodes[place].splice(0, 2, ...onGrid(position))));
    return true;
  }

  /** Returns false to let the player pick. @param {Press} press @param {number} target */
  onRelease({ place, position, viewport, isDragged }, target) {
    this.band = null;
    this.player.draw();
    if (!isDragged) return this.apply(place, position, (isTouched() ? 14 : 8) / viewport.scale);
    if (place < 0) return true;
    if (this.tool === "link") this.toggleLink(place, target);
    else this.edit(({ nodes }) => nodes[place].splice(0, 2, ...onGrid(this.player.network.position(place))));
    return true;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { player } = this;
    const { hovered, network } = player;
    if (event.key === "Escape" && this.cancelLink()) return true;
    if (event.shiftKey && NUDGES[event.key] && hovered >= 0) {
      const [[x, y], [right, up]] = [network.position(hovered), NUDGES[event.key]];
      this.edit(({ nodes }) => nodes[hovered].splice(0, 2, ...onGrid([x + right, y + up])));
    } else if (event.key !== "Enter") return false;
    else if (this.tool !== "add") return hovered >= 0 && this.apply(hovered);
    else {
      this.apply(-1, this.freeSpot());
      player.hover(player.network.count - 1);
    }
    return true;
  }

  /** Returns whether a link had been begun, by a click or a drag. */
  cancelLink() {
    const wasBegun = this.linkStart >= 0 || this.band !== null;
    if (this.band) Object.assign(this.player.gestures, { press: null, fingers: new Map() });
    Object.assign(this, { linkStart: -1, band: null });
    this.player.draw();
    return wasBegun;
  }

  /** Esc and Ctrl+Z count anywhere on the page, except in a field with an undo of its own. @param {KeyboardEvent} event */
  onPageKey(event) {
    if (event.key === "Escape") this.cancelLink();
    const [target] = event.composedPath();
    const isTyping = target instanceof Element && target.matches("textarea, input:not([type=range], [type=radio])");
    if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey || isTyping) return;
    event.preventDefault();
    this.undo();
  }

  /**
   * Uses the tool on a node, or on a position if the place is -1. Returns false to let the player pick instead.
   * @param {number} place @param {Point} position @param {number} tolerance
   */
  apply(place, position = [0, 0], tolerance = 0) {
    const { tool, linkStart } = this;
    if (tool === "move") return false;
    this.choose(tool);
    if (place < 0) {
      if (tool === "add") this.addAt(onGrid(position));
      if (tool === "erase") this.eraseLinkAt(position, tolerance);
    } else if (tool === "link") {
      if (linkStart >= 0) this.toggleLink(linkStart, place);
      else this.linkStart = place;
    } else if (tool === "erase") {
      this.edit((sketch) => {
        sketch.nodes.splice(place, 1);
        const kept = sketch.links.filter((ends) => !ends.includes(place));
        sketch.links = kept.map((ends) => ends.map((end) => (end > place ? end - 1 : end)));
      });
    } else if (tool !== "add") {
      this.edit(({ nodes }) => {
        const node = nodes[place];
        if (tool !== "hide") node[2] ^= 1 << Number(tool);
        else if (!node[2]) this.say(`Node ${place + 1} has no label to hide. Give it one first.`);
        node[3] = node[2] ? node[3] ^ Number(tool === "hide") : 0;
      });
    }
    this.player.draw();
    return true;
  }

  /** @param {number[]} spot */
  addAt([x, y]) {
    const [viewport] = this.player.viewports();
    const taken = viewport.placeAt(viewport.toPixels([x / GRID, y / GRID]), null);
    if (taken < 0) this.edit(({ nodes }) => nodes.push([x, y, 0, 0]));
    else this.say(`Node ${taken + 1} is already there.`);
  }

  /** @param {number} a @param {number} b */
  toggleLink(a, b) {
    const ends = [Math.min(a, b), Math.max(a, b)];
    if (a === b || ends[0] < 0) return;
    this.edit(({ links }) => {
      const at = links.findIndex((link) => String(link) === String(ends));
      if (at < 0) links.push(ends);
      else links.splice(at, 1);
    });
  }

  /** @param {Point} position @param {number} tolerance */
  eraseLinkAt(position, tolerance) {
    const { network } = this.player;
    this.edit(({ links }) => {
      const gaps = links.map(([a, b]) => distanceToSegment(position, network.position(a), network.position(b)));
      if (Math.min(...gaps) <= tolerance) links.splice(gaps.indexOf(Math.min(...gaps)), 1);
    });
  }

  /** Where a node added from the keyboard goes: the spot on a coarse grid with the most room. */
  freeSpot() {
    const { network } = this.player;
    const taken = Array.from({ length: network.count }, (_, place) => network.position(place));
    const room = (/** @type {Point} */ [x, y]) => Math.min(9, ...taken.map(([a, b]) => Math.hypot(x - a, y - b)));
    /** @type {Point[]} */
    const spots = Array.from({ length: 63 }, (_, index) => [((index % 9) - 4) / 5, (Math.floor(index / 9) - 3) / 5]);
    return spots.reduce((best, spot) => (room(spot) > room(best) ? spot : best));
  }

  /** @param {CanvasRenderingContext2D} context */
  paint(context) {
    const { band, linkStart } = this;
    for (const viewport of this.player.viewports()) {
      context.save();
      context.translate(viewport.left, viewport.top);
      context.beginPath();
      if (band && band.viewport.index === viewport.index) {
        context.moveTo(viewport.x(band.from), viewport.y(band.from));
        context.lineTo(...viewport.toPixels(band.to));
      }
      if (linkStart >= 0) context.rect(viewport.x(linkStart) - 22, viewport.y(linkStart) - 22, 44, 44);
      Object.assign(context, { strokeStyle: this.player.surface.ink, lineWidth: 1.5 });
      context.setLineDash([4, 3]);
      context.stroke();
      context.restore();
    }
  }
}

/** @param {Point} position */
function onGrid([x, y]) {
  return [clamp(x, -1, 1), clamp(y, -0.7, 0.7)].map((value) => Math.round(value * GRID));
}

/** @param {Point} point @param {Point} start @param {Point} end */
function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x - ax - along * dx, y - ay - along * dy);
}
