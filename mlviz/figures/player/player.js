// The player's controls. Names from the data only ever reach the page through textContent.

const STEP_MILLISECONDS = 550;
const MOST_GLIDING_NODES = 700;
const KEYS = {
  " ": "togglePlay", ArrowLeft: "stepBack", ArrowRight: "stepForward", Home: "toStart", End: "toEnd",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit",
  ArrowDown: "nextNode", ArrowUp: "previousNode", Enter: "pickHovered", Escape: "pickNone",
};

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

class Player {
  look = { time: 0, zoom: 1, center: [0, 0], picked: -1, hovered: -1, focus: -1, judge: false };
  playing = false;
  // Views that were reported and have not come back yet. An echo must not undo a newer choice.
  reported = [];
  onView = () => {};

  constructor(root) {
    this.root = root;
    this.canvas = this.find("canvas");
    root.addEventListener("click", (event) => this[event.target.closest("[data-do]")?.dataset.do]?.());
    root.addEventListener("transitionend", () => this.draw());
    this.find(".scrub").oninput = (event) => this.goTo(Number(event.target.value), false);
    this.find(".scrub").onchange = () => this.report();
    this.find(".focus").onchange = (event) => this.colorBy(Number(event.target.value), false);
    this.canvas.onkeydown = (event) => this.onKey(event);
    this.canvas.onpointerdown = (event) => this.onPress(event);
    this.canvas.onpointermove = (event) => this.onMove(event);
    this.canvas.onpointerup = (event) => this.onRelease(event);
    this.canvas.onpointerleave = () => this.hover(-1);
    this.canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  // New scores keep the zoom and the step. A new layout starts afresh.
  show(scene) {
    const [before, look] = [this.scene, this.look];
    const wasAtEnd = !before || look.time >= before.lastStep;
    const isNewLayout = before?.layout !== scene.layout && !(before?.sketch && scene.sketch);
    this.scene = scene;
    look.time = wasAtEnd ? scene.lastStep : Math.min(look.time, scene.lastStep);
    if (isNewLayout) Object.assign(look, { zoom: 1, center: [0, 0], hovered: -1 });
    if (scene.height) this.root.style.height = `clamp(380px, 100vh - 200px, ${scene.height}px)`;

    const given = JSON.stringify(scene.view);
    const isEcho = this.reported.includes(given);
    const isNew = given !== JSON.stringify(before?.view);
    this.reported.splice(0, this.reported.indexOf(given) + 1);
    if (isNew && !isEcho) this.reported = [];
    if (!this.reported.length) this.adopt(scene.view, isNew && !isEcho);
    look.judge &&= scene.panels.some((panel) => panel.verdicts);

    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (isNewLayout && scene.autoplay && scene.view.step === null && scene.lastStep && !calm) this.play(0);
    this.buildLegend();
    this.draw();
  }

  adopt({ node, step, focus, judge }, withStep) {
    const { scene, look } = this;
    look.picked = scene.nodes.indexOf(node);
    look.focus = focus === null ? -1 : scene.channels.findIndex(({ entry }) => entry === focus);
    look.judge = judge;
    if (withStep && !this.playing) look.time = Math.min(step ?? scene.lastStep, scene.lastStep);
  }

  report() {
    const { scene, look } = this;
    const step = Math.round(look.time);
    const view = {
      node: scene.nodes[look.picked] ?? null,
      step: this.playing || step === scene.lastStep ? null : step,
      focus: scene.channels[look.focus]?.entry ?? null,
      judge: look.judge,
    };
    const text = JSON.stringify(view);
    if (text === (this.reported.at(-1) ?? JSON.stringify(scene.view))) return;
    this.reported.push(text);
    this.onView(view);
  }

  draw() {
    const { canvas, scene, look } = this;
    if (!scene || !canvas.clientWidth) return;
    const style = getComputedStyle(this.root);
    Object.assign(look, { ink: style.color, paper: style.backgroundColor, font: style.fontFamily });
    Object.assign(look, { width: canvas.clientWidth, height: canvas.clientHeight });
    const [width, height] = [look.width, look.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    paint(context, scene, look);
    this.editor?.paint(context);

    const step = Math.round(look.time);
    this.find(".transport").hidden = scene.lastStep === 0;
    this.find(".play").textContent = this.playing ? "Pause" : "Play";
    Object.assign(this.find(".scrub"), { max: scene.lastStep, value: step });
    this.find(".counter").textContent = `Step ${step} of ${scene.lastStep}`;
    Object.assign(this.root.dataset, { revision: scene.revision, step });
  }

  buildLegend() {
    const { scene, look } = this;
    const items = legendEntries(scene, look).map(({ name, color, mark, shape, channel }) => {
      const swatch = element("span", { className: `swatch ${shape ?? ""}`, textContent: mark ?? "" });
      if (color) Object.assign(swatch.style, { background: color, color: inkOn(color) });
      const text = element("span", { className: "name", textContent: name });
      if (channel === undefined) return element("span", {}, swatch, text);
      const onclick = () => {
        this.colorBy(channel === look.focus ? -1 : channel, false);
        this.find(`.legend [value="${channel}"]`)?.focus();
      };
      const button = { title: `Show only ${name}.`, ariaPressed: channel === look.focus, value: channel, onclick };
      return element("button", button, swatch, text);
    });
    this.find(".legend").replaceChildren(...items);

    const choices = scene.channels.flatMap(({ entry, name }, channel) => (entry === null ? [] : new Option(name, channel)));
    this.find(".focus").replaceChildren(new Option(`All ${scene.noun}s`, -1), ...choices);
    Object.assign(this.find(".focus"), { value: look.focus, hidden: Boolean(scene.sketch) });
    this.find(".modes").hidden = !scene.panels.some((panel) => panel.verdicts);
    this.find("[data-do=showScores]").ariaPressed = !look.judge;
    this.find("[data-do=showVerdicts]").ariaPressed = look.judge;
  }

  colorBy(focus, judge) {
    Object.assign(this.look, { focus, judge });
    this.buildLegend();
    this.draw();
    this.report();
  }

  showScores() { this.colorBy(-1, false); }
  showVerdicts() { this.colorBy(-1, true); }

  // Time

  play(from) {
    const run = (this.playing = { clock: from, at: performance.now() });
    this.look.time = from;
    const tick = (now) => {
      if (this.playing !== run || !this.root.isConnected) return;
      const { scene, look } = this;
      // A long run plays faster, and a slow frame skips no step.
      const pace = Math.max(1, scene.lastStep / 20) / STEP_MILLISECONDS;
      run.clock = Math.min(run.clock + Math.min(1, Math.max(0, now - run.at) * pace), scene.lastStep);
      run.at = now;
      if (run.clock === scene.lastStep) return this.goTo(scene.lastStep);
      const time = scene.positions.length > MOST_GLIDING_NODES ? Math.floor(run.clock) : run.clock;
      if (time !== look.time) {
        look.time = time;
        this.draw();
      }
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  goTo(step, withReport = true) {
    this.playing = false;
    this.look.time = Math.max(0, Math.min(Math.round(step), this.scene.lastStep));
    this.hover(this.look.hovered);
    if (withReport) this.report();
  }

  togglePlay() {
    if (this.playing) return this.goTo(this.look.time);
    this.play(this.look.time < this.scene.lastStep ? this.look.time : 0);
    this.draw();
  }

  stepBack() { this.goTo(Math.round(this.look.time) - 1); }
  stepForward() { this.goTo(Math.round(this.look.time) + 1); }
  toStart() { this.goTo(0); }
  toEnd() { this.goTo(Infinity); }

  // Space

  zoomBy(factor, around = this.look.center) {
    const { look } = this;
    const zoom = Math.max(0.5, Math.min(look.zoom * factor, 60));
    look.center = look.center.map((value, axis) => around[axis] + ((value - around[axis]) * look.zoom) / zoom);
    look.zoom = zoom;
    this.hover(-1);
  }

  zoomIn() { this.zoomBy(1.4); }
  zoomOut() { this.zoomBy(1 / 1.4); }

  fit() {
    Object.assign(this.look, { zoom: 1, center: [0, 0] });
    this.hover(-1);
  }

  // The panel, the position and the node, or -1, under the pointer.
  locate({ offsetX: x, offsetY: y }) {
    const all = frames(this.scene, this.look);
    const frame = all.findLast(({ left, top }) => x >= left && y >= top) ?? all[0];
    const gaps = this.scene.positions.map(frame.toPixels).map((point) => Math.hypot(point[0] - x, point[1] - y));
    const nearest = Math.min(...gaps);
    return { frame, position: frame.toPosition([x, y]), node: nearest <= frame.radius + 4 ? gaps.indexOf(nearest) : -1 };
  }

  onWheel(event) {
    // Until the picture has been clicked, the wheel scrolls the page as usual.
    if (!event.ctrlKey && !this.canvas.matches(":focus")) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-event.deltaY / 400), this.locate(event).position);
  }

  onPress(event) {
    if (event.button) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.press = { ...this.locate(event), x: event.offsetX, y: event.offsetY, center: this.look.center };
  }

  onMove(event) {
    const { press, look } = this;
    if (!press) {
      const { node, frame } = this.locate(event);
      this.canvas.style.cursor = node < 0 ? "grab" : "pointer";
      if (node !== look.hovered) this.hover(node, frame);
      return;
    }
    press.dragged ||= Math.hypot(event.offsetX - press.x, event.offsetY - press.y) > 4;
    if (!press.dragged) return;
    const position = press.frame.toPosition([event.offsetX, event.offsetY]);
    if (!this.editor?.onDrag(press, position)) {
      look.center = press.center.map((value, axis) => value + press.position[axis] - position[axis]);
    }
    this.hover(-1);
  }

  onRelease(event) {
    const { press } = this;
    this.press = null;
    if (!press || this.editor?.onRelease(press, this.locate(event).node)) return;
    if (!press.dragged) this.pick(press.node);
  }

  onKey(event) {
    if (this.editor?.onKey(event)) return event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
    event.preventDefault();
    this[KEYS[event.key]]();
  }

  // Nodes

  pick(node) {
    this.look.picked = node;
    this.draw();
    this.report();
  }

  pickHovered() { this.pick(this.look.hovered); }
  pickNone() { this.pick(-1); }
  nextNode() { this.hover((this.look.hovered + 1) % this.scene.positions.length); }
  previousNode() { this.hover((this.look.hovered > 0 ? this.look.hovered : this.scene.positions.length) - 1); }

  hover(node, frame) {
    const { scene, look } = this;
    const tip = this.find(".tip");
    look.hovered = scene.positions[node] ? node : -1;
    this.draw();
    tip.hidden = look.hovered < 0;
    if (tip.hidden) return;
    frame ??= frames(scene, look)[0];
    const best = scoresAt(scene, frame.panel, Math.round(look.time), node)
      .map((score, channel) => ({ score, name: scene.channels[channel].name }))
      .filter(({ score }) => score > 0 && !scene.known?.[node])
      .sort((a, b) => b.score - a.score)
      .slice(0, 4)
      .map(({ score, name }) => `${score.toFixed(2)}  ${name}`);
    const verdict = VERDICTS[verdictAt(scene, frame.panel, look.time, node)];
    const lines = [scene.names[node], scene.details[node], ...best, verdict && `${verdict.mark} ${verdict.name}`];
    tip.replaceChildren(...lines.filter(Boolean).map((textContent) => element("div", { textContent })));
    const [x, y] = frame.toPixels(scene.positions[node]);
    const gap = frame.radius + 10;
    tip.style.left = `${Math.max(0, x + gap + tip.offsetWidth > look.width ? x - gap - tip.offsetWidth : x + gap)}px`;
    tip.style.top = `${Math.max(0, Math.min(y - 12, look.height - tip.offsetHeight))}px`;
  }

  savePicture() {
    const href = picture(this.scene, this.look).toDataURL("image/png");
    element("a", { href, download: "mlviz-graph.png" }).click();
  }
}
