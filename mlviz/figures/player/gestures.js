// What the mouse, fingers and keys do on the canvas.

/** @import { Player } from "./player.js" */

/**
 * @typedef {ReturnType<Player["locate"]>} Spot
 * @typedef {Spot & {x: number, y: number, isDragged?: boolean, lasso?: Point[]}} Press
 */

/** @type {Record<string, (player: Player) => void>} */
const KEYS = {
  " ": (player) => player.togglePlay(),
  ArrowLeft: (player) => player.stepBy(-1),
  ArrowRight: (player) => player.stepBy(1),
  Home: (player) => player.stepBy(-Infinity),
  End: (player) => player.stepBy(Infinity),
  "+": (player) => player.zoomBy(1.5),
  "=": (player) => player.zoomBy(1.5),
  "-": (player) => player.zoomBy(1 / 1.5),
  0: (player) => player.fit(),
  ArrowDown: (player) => player.hoverNext(1),
  ArrowUp: (player) => player.hoverNext(-1),
  Enter: (player) => player.pick(player.hovered),
  Escape: (player) => player.choose({ node: null, region: null, expanded: [] }),
  n: (player) => player.toggleNeighbors(),
  l: (player) => player.lassoAllInSight(),
  "/": (player) => (player.root.closest(".explore")?.querySelector("input") ?? player.search.input).focus(),
};
/** With Shift, the arrows pan. @type {Record<string, Point>} */
const PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Gestures {
  /** @type {Press | null} */
  press = null;
  /** Where each finger that is down was last. @type {Map<number, Point>} */
  fingers = new Map();

  /** @param {Player} player */
  constructor(player) {
    const { canvas } = player;
    this.player = player;
    canvas.onkeydown = (event) => this.onKey(event);
    canvas.onpointerdown = (event) => this.onPress(event);
    canvas.onpointermove = (event) => this.onMove(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.onRelease(event);
    canvas.onpointerleave = () => player.hover(-1);
    canvas.ondblclick = (event) => this.onDoubleClick(event);
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.addEventListener("touchmove", (event) => this.onTouchMove(event), { passive: false });
  }

  /** @param {MouseEvent} event */
  spotOf(event) {
    return this.player.locate([event.offsetX, event.offsetY]);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    const { player } = this;
    // A picture among other things lets the wheel scroll the page, until it is clicked.
    if (player.scene.map?.smallMaps) return;
    if (!(player.scene.explores || event.ctrlKey || player.canvas.matches(":focus"))) return;
    event.preventDefault();
    player.zoomAt(Math.exp(-event.deltaY / (event.ctrlKey ? 120 : 400)), [event.offsetX, event.offsetY]);
  }

  /** A finger that has nothing to move in the picture scrolls the page. @param {TouchEvent} event */
  onTouchMove(event) {
    const { player, press } = this;
    const holdsNode = player.editor && press && press.place >= 0;
    if (event.cancelable && (holdsNode || press?.lasso || this.fingers.size > 1 || player.camera.zoom > 1))
      event.preventDefault();
  }

  /** @param {MouseEvent} event */
  onDoubleClick(event) {
    if (this.player.editor) return;
    if (this.spotOf(event).place >= 0) this.player.toggleNeighbors();
    else this.player.zoomAt(2, [event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    if (event.button) return;
    const { player } = this;
    const [x, y, spot] = [event.offsetX, event.offsetY, this.spotOf(event)];
    player.canvas.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, [x, y]);
    const lassoes = (player.isLassoing || (event.shiftKey && player.scene.explores)) && !player.scene.map?.smallMaps;
    this.press = this.fingers.size > 1 ? null : { ...spot, x, y, lasso: lassoes ? [spot.position] : undefined };
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { player, press, fingers } = this;
    const [before, x, y] = [fingers.get(event.pointerId), event.offsetX, event.offsetY];
    if (!before) {
      const { place, viewport, named } = this.spotOf(event);
      player.canvas.style.cursor = player.isLassoing ? "crosshair" : place < 0 ? "grab" : "pointer";
      if (player.scene.map)
        player.canvas.style.cursor = player.isLassoing ? "crosshair" : named || place >= 0 ? "pointer" : "";
      if (place !== player.hovered) player.hover(place, viewport);
      return;
    }
    if (press) press.isDragged ||= Math.hypot(x - press.x, y - press.y) > (event.pointerType === "touch" ? 10 : 4);
    if (press && !press.isDragged) return;
    fingers.set(event.pointerId, [x, y]);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const spread = (/** @type {number[]} */ [a, b]) => Math.hypot(a - other[0], b - other[1]) || 1;
      player.zoomAt(spread([x, y]) / spread(before), other);
      return;
    }
    const position = press?.viewport.toPosition([x - press.viewport.left, y - press.viewport.top]);
    if (position && press?.lasso) press.lasso.push(position);
    else if (!(press && position && player.editor?.onDrag(press, position)))
      player.panBy([x - before[0], y - before[1]]);
    player.hover(-1);
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const { player, press } = this;
    this.fingers.delete(event.pointerId);
    this.press = null;
    if (event.type === "pointercancel") player.placeCamera();
    else if (!this.fingers.size) player.report();
    if (!press || event.type === "pointercancel" || player.editor?.onRelease(press, this.spotOf(event).place)) return;
    if (press.lasso && press.isDragged) player.lasso(press.lasso);
    else if (!press.isDragged && press.named) player.pickRegion(press.named);
    else if (!press.isDragged) player.pick(press.place);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { player } = this;
    if (!player.editor?.onKey(event)) {
      if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
      if (event.shiftKey && PANS[event.key]) player.panBy(PANS[event.key]);
      else KEYS[event.key](player);
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
