// The graph player: its state, and what can be done to it. It needs no server: `new Player(root, scene)`.

import { MovingCamera } from "./camera.js";
import { Controls } from "./controls.js";
import { clamp, contextOf, prefersCalm } from "./dom.js";
import { Gestures } from "./gestures.js";
import { Network } from "./network.js";
import { Painter } from "./painter.js";
import { cameraIn, cameraText, layoutName, regionCorners, regionText } from "./region.js";
import { Search } from "./search.js";
import { Timeline } from "./timeline.js";
import { NEAR_RADIUS, SKETCH_BOUNDS, TITLE_HEIGHT, viewportsOf } from "./viewport.js";
/** @import { Editor } from "./editor.js" */
/** @import { Viewport } from "./viewport.js" */

/** @type {View} */
const FIRST_VIEW = {
  node: null,
  step: null,
  focus: null,
  judge: false,
  only: null,
  region: null,
  expanded: [],
  camera: null,
};
/** @type {Camera} */
const FITTED = { zoom: 1, center: [0, 0] };
/** Clicks of the wheel that follow each other this quickly are one gesture. */
const GESTURE_MILLISECONDS = 300;
/** Nodes that take longer to paint play in whole steps. */
const GLIDING_MILLISECONDS = 30;

export class Player {
  view = FIRST_VIEW;
  /** The view that the page knows of. */
  reported = JSON.stringify(FIRST_VIEW);
  hovered = -1;
  isLassoing = false;
  awaitsAutoplay = false;
  /** Whether to go to the picked node as soon as it is drawn. */
  awaitsNode = false;
  isDrawRequested = false;
  reportTimer = 0;
  /** @type {Painter[]} */
  painters = [];
  /** @type {Editor | undefined} */
  editor;
  /** @type {(view: View) => void} */
  onView = () => {};
  onDrawn = () => {};
  /** @type {((filter: Filter) => void) | undefined} On Explore, gestures change the page's selection. */
  onFilter;

  /** @param {HTMLElement} root @param {Scene} scene @param {View} view */
  constructor(root, scene, view = FIRST_VIEW) {
    this.root = root;
    this.canvas = /** @type {HTMLCanvasElement} */ (root.querySelector("canvas"));
    this.scene = scene;
    this.network = new Network(scene.atlas);
    this.surface = this.measure();
    this.camera = new MovingCamera(() => this.hover(-1));
    this.timeline = new Timeline(
      () => this.draw(),
      () => this.stepBy(Infinity),
    );
    this.search = new Search(root, (index) => this.find(this.scene.directory ? index : this.scene.atlas.nodes[index]));
    this.controls = new Controls(this);
    this.gestures = new Gestures(this);
    const remeasure = () => {
      this.surface = this.measure();
      this.seekNode();
      this.draw();
    };
    root.addEventListener("transitionend", remeasure);
    new ResizeObserver(remeasure).observe(this.canvas);
    this.awaitsAutoplay = true;
    this.adopt(view);
    this.show(scene);
  }

  /** @returns {Surface} */
  measure() {
    const { color: ink, backgroundColor: paper, fontFamily: font } = getComputedStyle(this.root);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return { width, height, density: devicePixelRatio, ink, paper, font };
  }

  /** New scores keep the camera and the step. A new layout starts afresh. @param {Scene} scene */
  show(scene) {
    const { timeline, view } = this;
    const before = this.scene;
    this.scene = scene;
    if (scene.atlas.positions !== before.atlas.positions) this.network = new Network(scene.atlas);
    if (layoutName(scene) !== layoutName(before)) {
      this.awaitsAutoplay = true;
      this.placeCamera();
    }
    if (this.hovered >= this.network.count) this.hovered = -1;
    this.search.offer(scene.directory ?? scene.atlas.names, scene.atlas.total);
    this.root.style.setProperty("--panels", `${scene.panels.length}`);
    this.root.classList.toggle("apart", Boolean(scene.map?.smallMaps));
    this.root.classList.toggle("uncovered", !scene.explores);
    timeline.receive(scene.panels);
    if (!timeline.isPlaying) timeline.rest(view.step);
    if (this.awaitsAutoplay && timeline.isComplete) {
      this.awaitsAutoplay = false;
      if (scene.autoplay && view.step === null && !view.camera && timeline.last && !prefersCalm()) this.play(0);
    }
    this.seekNode();
    this.draw();
  }

  // The view

  /** Take up the page's view, if that has changed by other means, such as the Back button. @param {View} view */
  adopt(view) {
    if (JSON.stringify(view) === this.reported) return;
    const before = this.view;
    Object.assign(this, { view, reported: JSON.stringify(view) });
    if (view.camera !== before.camera || view.node !== before.node) this.placeCamera();
    this.timeline.rest(view.step);
    this.seekNode();
    this.draw();
  }

  /** @param {Partial<View>} changes */
  choose(changes) {
    this.view = { ...this.view, ...changes };
    this.draw();
    this.report();
  }

  /** All changes of one gesture reach the page together, as one entry of the browser's history. */
  report() {
    clearTimeout(this.reportTimer);
    queueMicrotask(() => {
      const text = cameraText(this.camera.goal, this.scene);
      const isAutomatic = text === cameraText(FITTED, this.scene) && !this.closeUp();
      this.view = { ...this.view, camera: isAutomatic ? null : text };
      if (JSON.stringify(this.view) === this.reported) return;
      this.reported = JSON.stringify(this.view);
      this.onView(this.view);
    });
  }

  // Drawing

  viewports(camera = /** @type {Camera} */ (this.camera)) {
    return viewportsOf(this.scene, this.network, this.scene.map?.smallMaps ? FITTED : camera, this.surface);
  }

  draw() {
    if (this.isDrawRequested) return;
    this.isDrawRequested = true;
    requestAnimationFrame(() => {
      this.isDrawRequested = false;
      if (this.surface.width) this.drawNow();
    });
  }

  drawNow() {
    const { canvas, surface, timeline } = this;
    const [width, height] = [surface.width, surface.height].map((size) => Math.round(size * surface.density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = contextOf(canvas);
    context.setTransform(surface.density, 0, 0, surface.density, 0, 0);
    this.paint(context, surface, this.painters);
    this.editor?.paint(context);
    this.controls.update();
    this.root.dataset.step = `${Math.round(timeline.time)}`;
    this.onDrawn();
  }

  /** @param {CanvasRenderingContext2D} context @param {Surface} surface @param {Painter[]} painters */
  paint(context, surface, painters) {
    const { scene, view } = this;
    const hovered = painters === this.painters ? this.hovered : -1;
    const region = this.gestures.press?.lasso ?? regionCorners(view.region, scene);
    const look = { scene, view, hovered, region, time: this.timeline.time, isMoving: this.camera.isMoving };
    context.fillStyle = surface.paper;
    context.fillRect(0, 0, surface.width, surface.height);
    for (const viewport of this.viewports()) {
      painters[viewport.index] ??= new Painter();
      painters[viewport.index].paint(context, viewport, surface, look);
    }
  }

  // Time

  /** @param {number} from */
  play(from) {
    this.timeline.play(from, () =>
      this.painters.every(({ layers }) => layers.nodes.milliseconds < GLIDING_MILLISECONDS),
    );
    this.draw();
  }

  /** @param {number} step */
  goTo(step) {
    this.awaitsAutoplay = false;
    this.view = { ...this.view, step: step < this.timeline.last ? Math.max(0, step) : null };
    this.timeline.rest(this.view.step);
    this.hover(this.hovered);
  }

  /** @param {number} count */
  stepBy(count) {
    this.goTo(Math.round(this.timeline.time) + count);
    this.report();
  }

  togglePlay() {
    const { isPlaying, time, last } = this.timeline;
    if (isPlaying) this.stepBy(0);
    else this.play(time < last ? time : 0);
  }

  /** Back to the step that the page's figures are for. */
  stopPlaying() {
    this.awaitsAutoplay = false;
    if (this.timeline.isPlaying) this.goTo(this.view.step ?? Infinity);
  }

  // Space

  /** The panel, position and place, or -1, at some pixels of the canvas. @param {Point} pixels */
  locate([x, y]) {
    const all = this.viewports();
    const viewport = all.findLast(({ left, top }) => x >= left && y >= top) ?? all[0];
    /** @type {Point} */
    const inside = [x - viewport.left, y - viewport.top];
    const painter = this.painters[viewport.index];
    const isApart = Boolean(this.scene.map?.smallMaps);
    const place = isApart ? -1 : viewport.placeAt(inside, painter?.among ?? null);
    const named = (isApart ? painter?.smallMapBoxes : painter?.nameBoxes)?.find(
      ({ left, top, width, height }) => x >= left && x <= left + width && y >= top && y <= top + height,
    )?.region;
    return { viewport, position: viewport.toPosition(inside), place: named ? -1 : place, named };
  }

  /** @param {Point} position @returns {Point} */
  fromMiddle([x, y]) {
    const [middleX, middleY] = this.scene.sketch ? [0, 0] : this.network.bounds.middle;
    return [x - middleX, y - middleY];
  }

  /** @param {number} factor @param {Point} [around] */
  zoomed(factor, around) {
    this.camera.mostZoom = clamp(150 / (this.network.atlas.spacing * this.viewports()[0].fit), 8, 5000);
    return this.camera.zoomed(factor, around);
  }

  /** A sketch always fills its panel, so that every spot can be drawn on. @param {Camera} camera @returns {Camera} */
  bounded(camera) {
    if (!this.scene.sketch) return camera;
    const zoom = Math.max(1, camera.zoom);
    const [x, y] = SKETCH_BOUNDS.reach.map((reach) => reach * (1 - 1 / zoom));
    return { zoom, center: [clamp(camera.center[0], -x, x), clamp(camera.center[1], -y, y)] };
  }

  /** @param {Camera} goal */
  flyTo(goal) {
    this.camera.flyTo(this.bounded(goal));
    this.report();
  }

  /** @param {Camera} camera */
  slideTo(camera) {
    this.camera.slideTo(this.bounded(camera));
    this.reportSoon();
  }

  /** Of a gesture's many small moves, or of a key that is held, the page hears only the last. */
  reportSoon() {
    clearTimeout(this.reportTimer);
    this.reportTimer = setTimeout(() => this.gestures.fingers.size || this.report(), GESTURE_MILLISECONDS);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.camera.flyTo(this.bounded(this.zoomed(factor)));
    this.reportSoon();
  }

  /** @param {number} factor @param {Point} pixels */
  zoomAt(factor, pixels) {
    this.slideTo(this.zoomed(factor, this.fromMiddle(this.locate(pixels).position)));
  }

  /** @param {Point} pixels */
  panBy([right, down]) {
    const [{ scale, stretch, across }] = this.viewports();
    const { zoom, center } = this.camera;
    const shift = [-right / scale, down / (scale * stretch)];
    this.slideTo({ zoom, center: [center[0] + shift[across], center[1] + shift[1 - across]] });
  }

  fit() {
    this.flyTo(FITTED);
  }

  /** Where the view says. If it has no camera for this layout, show all, or go to the picked node. */
  placeCamera() {
    const camera = cameraIn(this.view.camera, this.scene);
    this.camera.jumpTo(this.bounded(camera ?? FITTED));
    this.awaitsNode = !camera;
  }

  seekNode() {
    if (this.view.node === null) this.awaitsNode = false;
    if (!this.awaitsNode || this.network.placeOf(this.view.node) < 0 || !this.surface.width) return;
    this.awaitsNode = false;
    const goal = this.closeUp();
    if (goal) this.camera.flyTo(goal);
  }

  /** A camera on the picked node, near enough to see its pie, or null if none is needed. @returns {Camera | null} */
  closeUp() {
    const place = this.network.placeOf(this.view.node);
    // Among clusters, a picked node's links are the subject, and a close-up would cut them off.
    if (place < 0 || this.network.isSmall || this.scene.noun === "cluster") return null;
    if (!this.scene.explores && this.viewports()[0].radius >= NEAR_RADIUS) return null;
    const goal = { zoom: this.camera.zoom, center: this.fromMiddle(this.network.position(place)) };
    while (this.viewports(goal)[0].radius < NEAR_RADIUS + 2 && goal.zoom < 5000) goal.zoom *= 1.1;
    return goal;
  }

  // Nodes

  /** @param {number} place */
  pick(place) {
    this.choose({ node: this.scene.atlas.nodes[place] ?? null });
  }

  /** @param {number} node As numbered in the whole network. */
  find(node) {
    this.stopPlaying();
    const { network, view } = this;
    // The whole network must not fade the node, and a sample that lacks it has to grow.
    const kept = network.count === network.atlas.total ? [] : view.expanded;
    this.choose({ node, expanded: network.placeOf(node) < 0 ? [...kept, node] : kept });
    this.awaitsNode = true;
    this.seekNode();
  }

  /** @param {number} place @param {Viewport} viewport */
  hover(place, viewport = this.viewports()[0]) {
    this.hovered = place;
    this.controls.showTip(place, viewport);
    this.draw();
  }

  /** Go through the nodes in sight, the best linked first. @param {number} shift */
  hoverNext(shift) {
    const [[viewport], [{ among }]] = [this.viewports(), this.painters];
    const places = this.network.atlas.ranking.filter((place) => viewport.shows(place) && (!among || among[place]));
    const at = places.indexOf(this.hovered);
    this.hover(places.at(at < 0 && shift < 0 ? -1 : (at + shift) % places.length) ?? -1);
  }

  toggleNeighbors() {
    const { view, network, scene } = this;
    if (view.node === null || !scene.explores) return;
    if (this.onFilter) return this.onFilter(["near", (scene.map?.ids ?? scene.atlas.names)[view.node]]);
    const wasExpanded = view.expanded.includes(view.node);
    this.choose({
      expanded: wasExpanded ? view.expanded.filter((node) => node !== view.node) : [...view.expanded, view.node],
    });
    if (wasExpanded || network.count < network.atlas.total) return;
    this.zoomTo(network.boundsOf(network.around(this.view.expanded)));
  }

  zoomToSelected() {
    const { network, scene } = this;
    this.zoomTo(network.boundsOf(network.atlas.ranking.filter((place) => scene.selected?.[place])));
  }

  /** @param {Region} region */
  pickRegion({ column, name, at, reach }) {
    if (this.onFilter) this.onFilter(["is", column, name]);
    else this.zoomTo({ middle: at, reach: [2 * reach, 2 * reach] });
  }

  /** @param {{middle: Point, reach: Point}} bounds */
  zoomTo({ middle, reach }) {
    const [{ width, height, fit, across }] = this.viewports();
    const scale = Math.min((width / 2 - 50) / reach[across], (height / 2 - 50) / reach[1 - across]);
    this.flyTo({
      zoom: this.zoomed(Math.max(1, scale / fit) / this.camera.zoom).zoom,
      center: this.fromMiddle(middle),
    });
  }

  toggleLasso() {
    this.isLassoing = !this.isLassoing;
    this.draw();
  }

  /** @param {Point[]} path */
  lasso(path) {
    this.isLassoing = false;
    const region = regionText(path, this.scene);
    if (region && this.onFilter) this.onFilter(["lasso", region]);
    this.choose({ region: this.onFilter ? null : region, node: null });
  }

  /** The keyboard's way to a region. */
  lassoAllInSight() {
    const [viewport] = this.viewports();
    const [right, bottom] = [viewport.width - 4, viewport.height - 4];
    /** @type {Point[]} */
    const corners = [
      [4, TITLE_HEIGHT],
      [right, TITLE_HEIGHT],
      [right, bottom],
      [4, bottom],
    ];
    if (this.scene.explores) this.lasso(corners.map((corner) => viewport.toPosition(corner)));
  }
}
