// The sandbox's tools. A sketch is { nodes: [[x, y, labelBits, hidden]], links: [[a, b]] }, as in sketch.py.

const GRID = 100;
const TOOLS = {
  move: ["Move", "Drag a node, or click it to see its arithmetic."],
  add: ["Add node", "Click an empty spot to add a node."],
  link: ["Link", "Drag from one node to another, or click both, to link them or to remove their link."],
  erase: ["Erase", "Click a node or a link to remove it."],
  hide: ["Hide", "Click a labeled node to hide its labels from the methods, or to show them again."],
};

class Editor {
  tool = "move";
  history = [];
  // Sketches that the server may still answer with, oldest first.
  sent = [];
  linkStart = -1;
  onSketch = () => {};

  constructor(player, scene) {
    this.player = player;
    const labels = scene.channels.map(({ entry, name }) => [entry, [name, `Click a node to give or take label ${name}.`]]);
    this.buttons = [...Object.entries(TOOLS), ...labels].map(([tool, [textContent, title]]) =>
      element("button", { textContent, title, tool, onclick: () => this.choose(tool) }),
    );
    this.undoButton = element("button", { textContent: "Undo", title: "Undo the last edit (Ctrl+Z).", onclick: () => this.undo() });
    player.find(".tools").replaceChildren(...this.buttons, this.undoButton);
    player.find(".tools").hidden = false;
    this.choose("move");
  }

  choose(tool) {
    Object.assign(this, { tool, linkStart: -1 });
    for (const button of this.buttons) button.ariaPressed = button.tool === tool;
  }

  // Returns whether the scene is current. An answer to an earlier edit is not shown.
  receive(scene) {
    const text = JSON.stringify(scene.sketch);
    if (text !== this.text && this.sent.includes(text)) return false;
    if (this.text && text !== this.text) this.history.push(this.text);
    Object.assign(this, { text, sent: [] });
    this.undoButton.disabled = !this.history.length;
    return true;
  }

  edit(change) {
    const sketch = JSON.parse(this.text);
    change(sketch);
    if (sketch.nodes.length > this.player.scene.mostNodes || JSON.stringify(sketch) === this.text) return;
    this.history.push(this.text);
    this.send(sketch);
  }

  undo() {
    if (this.history.length) this.send(JSON.parse(this.history.pop()));
  }

  // Redraws at once, and leaves the scores to follow from the server.
  send(sketch) {
    const { scene, look } = this.player;
    this.sent.push(this.text);
    this.text = JSON.stringify(sketch);
    this.undoButton.disabled = !this.history.length;
    if (sketch.nodes.length !== scene.positions.length) {
      for (const panel of scene.panels) panel.roots = panel.verdicts = null;
      look.picked = this.linkStart = -1;
    }
    scene.positions = sketch.nodes.map(([x, y]) => [x / GRID, y / GRID]);
    scene.links = sketch.links.flat();
    this.player.hover(-1);
    this.onSketch(sketch);
  }

  onDrag(press, position) {
    if (press.node < 0) return false;
    if (this.tool === "link") this.band = { frame: press.frame, from: press.node, to: position };
    else this.player.scene.positions[press.node] = press.droppedAt = position;
    return true;
  }

  onRelease({ node, position, frame, dragged, droppedAt }, target) {
    this.band = null;
    if (droppedAt) this.edit(({ nodes }) => nodes[node].splice(0, 2, ...onGrid(droppedAt)));
    else if (dragged && node >= 0 && target >= 0) this.toggleLink(node, target);
    else if (!dragged) return this.apply(node, position, frame);
    this.player.draw();
    return true;
  }

  onKey(event) {
    const { hovered } = this.player.look;
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.undo();
    else if (event.key !== "Enter") return false;
    else return this.tool === "add" ? this.apply(-1, this.freeSpot()) : hovered >= 0 && this.apply(hovered);
    return true;
  }

  // Uses the tool on a node, or on a position if node is -1. Returns false to let the player pick instead.
  apply(node, position, frame) {
    const { tool } = this;
    if (tool === "move") return false;
    if (node < 0) {
      this.linkStart = -1;
      if (tool === "add") this.edit(({ nodes }) => nodes.push([...onGrid(position), 0, 0]));
      if (tool === "erase") this.eraseLinkAt(position, 8 / frame.scale);
    } else if (tool === "link") {
      if (this.linkStart >= 0) this.toggleLink(this.linkStart, node);
      this.linkStart = this.linkStart < 0 ? node : -1;
    } else if (tool === "erase") {
      this.edit((sketch) => {
        sketch.nodes.splice(node, 1);
        const kept = sketch.links.filter((ends) => !ends.includes(node));
        sketch.links = kept.map((ends) => ends.map((end) => (end > node ? end - 1 : end)));
      });
    } else if (tool === "hide") this.edit(({ nodes }) => (nodes[node][3] ^= 1));
    else if (tool !== "add") this.edit(({ nodes }) => (nodes[node][2] ^= 1 << tool));
    this.player.draw();
    return true;
  }

  toggleLink(a, b) {
    const ends = [Math.min(a, b), Math.max(a, b)];
    if (a === b) return;
    this.edit(({ links }) => {
      const at = links.findIndex((link) => String(link) === String(ends));
      if (at < 0) links.push(ends);
      else links.splice(at, 1);
    });
  }

  eraseLinkAt(position, tolerance) {
    const { positions } = this.player.scene;
    this.edit(({ links }) => {
      const gaps = links.map(([a, b]) => distanceToSegment(position, positions[a], positions[b]));
      if (Math.min(...gaps) <= tolerance) links.splice(gaps.indexOf(Math.min(...gaps)), 1);
    });
  }

  // Where a node added from the keyboard goes: the spot on a coarse grid with the most room.
  freeSpot() {
    const room = ([x, y]) => Math.min(9, ...this.player.scene.positions.map(([a, b]) => Math.hypot(x - a, y - b)));
    const spots = Array.from({ length: 63 }, (_, index) => [((index % 9) - 4) / 5, (Math.floor(index / 9) - 3) / 5]);
    return spots.reduce((best, spot) => (room(spot) > room(best) ? spot : best));
  }

  paint(context) {
    const { scene, look } = this.player;
    context.save();
    context.beginPath();
    if (this.band) {
      context.moveTo(...this.band.frame.toPixels(scene.positions[this.band.from]));
      context.lineTo(...this.band.frame.toPixels(this.band.to));
    }
    for (const frame of this.linkStart < 0 ? [] : frames(scene, look)) {
      const [x, y] = frame.toPixels(scene.positions[this.linkStart]);
      context.rect(x - 22, y - 22, 44, 44);
    }
    Object.assign(context, { strokeStyle: look.ink, lineWidth: 1.5 });
    context.setLineDash([4, 3]);
    context.stroke();
    context.restore();
  }
}

function onGrid([x, y]) {
  return [Math.max(-1, Math.min(x, 1)), Math.max(-0.7, Math.min(y, 0.7))].map((value) => Math.round(value * GRID));
}

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x - ax - along * dx, y - ay - along * dy);
}
