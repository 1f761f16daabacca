// Where each panel lies on the canvas, and how positions map to pixels inside it.

import { clamp, isTouched } from "./dom.js";
/** @import { Network } from "./network.js" */

export const TITLE_HEIGHT = 26;
/** From this radius, a node is near: a pie with room for its name. */
export const NEAR_RADIUS = 6.5;
const MAP_MARGIN = 44;
export const SKETCH_BOUNDS = { middle: [0, 0], reach: [1, 0.7] };

export class Viewport {
  /**
   * @param {Scene} scene @param {Network} network @param {Camera} camera
   * @param {number} index @param {{left: number, top: number, width: number, height: number}} box
   */
  constructor(scene, network, camera, index, { left, top, width, height }) {
    const { middle, reach } = scene.sketch ? SKETCH_BOUNDS : network.bounds;
    this.network = network;
    this.panel = scene.panels[index];
    this.index = index;
    this.left = left;
    this.top = top;
    this.width = width;
    this.height = height;
    // Swapping the axes fits a wide layout into a tall panel.
    this.across = Number(!network.atlas.upright && height > 1.1 * width);
    const isLabeled = network.isSmall || Boolean(scene.sketch);
    // A map keeps clear of the buttons that float over its edges.
    const usualMargin = scene.map ? Math.min(MAP_MARGIN, width / 16) : 18;
    const margin = scene.sketch ? 22 : isLabeled ? Math.min(44, width / 12, height / 9) : usualMargin;
    const least = network.atlas.land.length ? 0.02 : 0.2;
    const [reachX, reachY] = [reach[this.across], reach[1 - this.across]].map((each) => Math.max(each, least));
    const fits = [(width / 2 - margin) / reachX, ((height - TITLE_HEIGHT) / 2 - margin) / reachY];
    const [fitX, fitY] = fits.map((fit) => Math.max(1, fit));
    this.fit = Math.min(fitX, fitY);
    this.scale = (scene.sketch ? fitX : this.fit) * camera.zoom;
    /** Of the vertical axis. Only a sketch is stretched, to fill its panel. */
    this.stretch = scene.sketch ? fitY / fitX : 1;
    const [centerX, centerY] = [this.across, 1 - this.across].map((axis) => middle[axis] + camera.center[axis]);
    this.originX = width / 2 - centerX * this.scale;
    this.originY = (height + TITLE_HEIGHT) / 2 + centerY * this.scale * this.stretch;

    // Smaller nodes leave room for names, and for links where those carry the colors.
    const last = this.panel.frames.at(-1);
    const isOfLinks = Boolean(last?.linkEntries && !last.answers);
    const roomUsed = isLabeled ? 0.3 : 0.44;
    this.roomyRadius = scene.sketch
      ? clamp(this.fit / 10, 11, 15)
      : Math.min(18, roomUsed * network.atlas.spacing * this.scale);
    // Where nodes crowd, they overlap rather than vanish.
    const evenGap = 2 * this.scale * Math.sqrt((reachX * reachY) / Math.max(network.count, 1));
    this.leastRadius = clamp(0.28 * evenGap, 0.5, Math.min(3 * camera.zoom ** 0.45, 9));
    if (isOfLinks) {
      this.roomyRadius = Math.min(0.5 * this.roomyRadius, isLabeled ? 9 : 3 * camera.zoom ** 0.5);
      this.leastRadius = Math.min(0.65 * this.leastRadius, 2.2 * camera.zoom ** 0.5);
    }
    this.radius = Math.max(this.roomyRadius, this.leastRadius);
    this.map = scene.map;
    /** On a map, a few selected nodes are enlarged, so that they can be found. */
    const found = scene.map && scene.selected ? Math.min(5.5, 75 / scene.map.nSelected ** 0.5) : 0;
    this.mapRadius = Math.max(this.roomyRadius, 1.2 * this.leastRadius, found);
    /** Of the smallest and the largest node, where a column gives the sizes. */
    this.sizeEnds = [Math.min(0.55 * this.mapRadius, 4), Math.min(1.5 + 2 * this.mapRadius, 14)];
    this.zoom = camera.zoom;
  }

  /** Hubs are larger, until all nodes have room. @param {number} place */
  radiusOf(place) {
    const { map, sizeEnds } = this;
    if (map?.sizes) return sizeEnds[0] + ((sizeEnds[1] - sizeEnds[0]) * map.sizes.radii[place]) / 255;
    if (map) return this.mapRadius;
    const prominence = Math.sqrt(this.network.degrees[place] / this.network.mostLinks);
    return Math.max(this.roomyRadius, this.leastRadius * (0.9 + 0.9 * prominence));
  }

  /** Pixels are counted from the panel's own corner. @param {number} place */
  x(place) {
    return this.originX + this.network.atlas.positions[2 * place + this.across] * this.scale;
  }

  /** @param {number} place */
  y(place) {
    return this.originY - this.network.atlas.positions[2 * place + 1 - this.across] * this.scale * this.stretch;
  }

  /** @param {number} place @param {number} margin */
  shows(place, margin = 0) {
    const x = this.x(place);
    if (x < -margin || x > this.width + margin) return false;
    const y = this.y(place);
    return y >= -margin && y <= this.height + margin;
  }

  /** @param {number[]} position @returns {Point} */
  toPixels(position) {
    const [along, up] = [position[this.across], position[1 - this.across] * this.stretch];
    return [this.originX + along * this.scale, this.originY - up * this.scale];
  }

  /** @param {Point} pixels @returns {Point} */
  toPosition([x, y]) {
    const [along, up] = [(x - this.originX) / this.scale, (this.originY - y) / (this.scale * this.stretch)];
    return this.across ? [up, along] : [along, up];
  }

  /** The places in sight. @param {Uint8Array | null} among */
  visible(among = null) {
    const places = new Int32Array(this.network.count);
    let count = 0;
    for (let place = 0; place < places.length; place++)
      if (among?.[place] !== 0 && this.shows(place, this.radius)) places[count++] = place;
    return places.subarray(0, count);
  }

  /** The place under some pixels, or -1. @param {Point} pixels @param {Uint8Array | null} among */
  placeAt([x, y], among) {
    let [found, nearest] = [-1, Infinity];
    const slack = isTouched() ? 10 : 4;
    for (let place = 0; place < this.network.count; place++) {
      const dx = this.x(place) - x;
      if (Math.abs(dx) > 20 + slack || (among && !among[place])) continue;
      const gap = Math.hypot(dx, this.y(place) - y) - this.radiusOf(place);
      if (gap <= slack && gap < nearest) [found, nearest] = [place, gap];
    }
    return found;
  }
}

/**
 * Panels stand side by side, or above each other if that draws them larger.
 * @param {Scene} scene @param {Network} network @param {Camera} camera @param {Surface} surface
 */
export function viewportsOf(scene, network, camera, surface) {
  const count = scene.panels.length;
  const [beside, above] = [false, true].map((isStacked) =>
    scene.panels.map((_, index) => {
      const width = Math.floor(surface.width / (isStacked ? 1 : count));
      const height = Math.floor(surface.height / (isStacked ? count : 1));
      const [left, top] = isStacked ? [0, index * height] : [index * width, 0];
      return new Viewport(scene, network, camera, index, { left, top, width, height });
    }),
  );
  return above[0].fit > 1.1 * beside[0].fit ? above : beside;
}
