// Puts a panel's picture together from its layers, and marks what is picked.

import { paintLand, paintLinks } from "./backdrop.js";
import { paintChanges } from "./changes.js";
import { clusterOutlines, paintClusterNames, paintOutlines } from "./colored_links.js";
import { isSameList } from "./dom.js";
import { frameAt, singledOut } from "./frames.js";
import { Layer } from "./layer.js";
import { paintMapNames } from "./map_names.js";
import { paintNames, write } from "./names.js";
import { neighborsAlong } from "./network.js";
import { paintFaded, paintNodes } from "./nodes.js";
import { paintRegionOutlines, paintTrays } from "./outlines.js";
import { paintSmallMaps } from "./small_maps.js";
/** @import { Viewport } from "./viewport.js" */

const MOST_MARKED_LINKS = 600;

/**
 * @typedef {object} Look
 * @property {Scene} scene
 * @property {View} view
 * @property {number} time
 * @property {number} hovered
 * @property {Point[]} region
 * @property {boolean} isMoving
 */

export class Painter {
  backdrop = new Layer();
  outlines = new Layer();
  smallMaps = new Layer();
  faded = new Layer();
  /** The layers of all nodes are kept while some are singled out, so that going back is instant. */
  ofAll = { links: new Layer(), nodes: new Layer() };
  ofSome = { links: new Layer(), nodes: new Layer() };
  changes = new Layer();
  names = new Layer();
  /** @type {Uint8Array | null} */
  among = null;
  /** @type {unknown[]} */
  amongOf = [];
  nAmong = 0;
  /** How many links each drawn one stands for. @type {Map<Layer, number>} */
  strides = new Map();
  /** @type {import("./names.js").Box[]} */
  nameBoxes = [];
  /** @type {import("./names.js").Box[]} */
  smallMapBoxes = [];

  get layers() {
    return this.among ? this.ofSome : this.ofAll;
  }

  get linkStride() {
    return this.strides.get(this.layers.links) ?? 1;
  }

  /** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Look} look */
  paint(context, viewport, surface, look) {
    const { view, time, isMoving } = look;
    const { network, panel } = viewport;
    const scene = panel.known ? { ...look.scene, known: panel.known } : look.scene;
    const [among, picked] = [this.singleOut(viewport, look), network.placeOf(view.node)];
    const linkEntries = frameAt(panel, time)?.linkEntries ?? null;
    const palette = scene.entries.map(({ index, color }) => `${index}${color}`).join();
    const frames = [frameAt(panel, Math.floor(time))?.totals, frameAt(panel, Math.ceil(time))?.totals];
    /** @param {Layer} layer @param {unknown[]} contents @param {(context: CanvasRenderingContext2D) => void} paint */
    const draw = (layer, contents, paint) => layer.draw(context, viewport, surface, isMoving, contents, paint);

    context.save();
    context.translate(viewport.left, viewport.top);
    context.beginPath();
    context.rect(0, 0, viewport.width, viewport.height);
    context.clip();
    const { map } = scene;
    if (map?.smallMaps) {
      draw(this.smallMaps, [among, map.smallMaps.nodes, palette], (layer) => {
        this.smallMapBoxes = paintSmallMaps(layer, viewport, surface, scene, among);
      });
      return context.restore();
    }
    if (network.atlas.land.length) draw(this.backdrop, [], (layer) => paintLand(layer, viewport, surface));
    if (map)
      draw(this.outlines, [map.regions], (layer) => {
        paintRegionOutlines(layer, viewport, surface, map);
        paintTrays(layer, viewport, surface, map);
      });
    if (among) draw(this.faded, [], (layer) => paintFaded(layer, viewport, surface));
    const { links, nodes } = this.layers;
    const outlines = () => clusterOutlines(viewport, scene, frameAt(panel, time), view.focus);
    draw(
      links,
      [among, scene.map?.links?.ends, scene.strongLinks, linkEntries, linkEntries && `${view.focus} ${palette}`],
      (layer) => {
        paintOutlines(layer, viewport, outlines());
        const coloring = { linkEntries, focus: view.focus, among, time };
        this.strides.set(links, paintLinks(layer, viewport, surface, scene, coloring));
      },
    );
    if (picked >= 0 && !linkEntries && !scene.strongLinks)
      markLinks(context, viewport, surface, picked, map?.links?.ends);
    if (picked >= 0 && linkEntries && !network.isSmall)
      markColoredLinks(context, viewport, surface, scene, linkEntries, picked);
    // On a map of many nodes, a ring marks the pick well enough, and spares painting them all again.
    const emphasis = scene.map ? scene.map.sizes?.radii : picked;
    draw(nodes, [among, ...frames, time, palette, scene.known, view.focus, view.judge, emphasis], (layer) =>
      paintNodes(layer, viewport, surface, { scene, view, time, among }),
    );
    const changes = frameAt(panel, time)?.changes;
    if (changes)
      draw(this.changes, [among, changes], (layer) => paintChanges(layer, viewport, surface, changes, among));
    markRegion(context, viewport, surface, look.region);
    const namesAll = network.isSmall || Boolean(scene.sketch);
    const named = [among, picked, emphasis, map?.regions, map?.values, linkEntries, linkEntries && view.focus];
    draw(this.names, named, (layer) => {
      const plates = paintClusterNames(layer, viewport, surface, outlines());
      const regionBoxes = map ? paintMapNames(layer, viewport, surface, map, scene.entries) : [];
      this.nameBoxes = paintNames(layer, viewport, surface, { picked, among, namesAll, plates, regionBoxes });
    });
    markCenter(context, viewport, surface, network.placeOf(scene.center ?? null));
    markNode(context, viewport, surface, look.hovered, 1);
    markNode(context, viewport, surface, picked, 2.5);
    paintTitle(context, viewport, surface);
    context.restore();
  }

  /** @param {Viewport} viewport @param {Look} look */
  singleOut({ network, panel }, { scene, view, time }) {
    const frames = view.only ? scene.panels.map((each) => frameAt(each, time)) : [];
    const contents = frames.flatMap((frame) => [frame?.totals, frame?.changes]);
    const inputs = [network, scene.selected, view.only, view.expanded.join(), ...contents];
    if (!isSameList(inputs, this.amongOf)) {
      this.amongOf = inputs;
      this.among = singledOut(scene, network, view, panel, time);
      this.nAmong = scene.map?.nSelected ?? this.among?.reduce((sum, flag) => sum + flag, 0) ?? 0;
    }
    return this.among;
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {number} place
 * @param {Int32Array} [links] The pairs of places that are drawn, if those are not the atlas's.
 */
function markLinks(context, viewport, surface, place, links) {
  const all = links ? neighborsAlong(links, place) : viewport.network.neighbors(place);
  const neighbors = all.slice(0, MOST_MARKED_LINKS);
  context.beginPath();
  for (const neighbor of neighbors) {
    context.moveTo(viewport.x(place), viewport.y(place));
    context.lineTo(viewport.x(neighbor), viewport.y(neighbor));
  }
  Object.assign(context, { strokeStyle: surface.ink, globalAlpha: 0.6, lineWidth: neighbors.length < 40 ? 1.6 : 1 });
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * A node's links in their own colors, above all others.
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface
 * @param {Scene} scene @param {Uint16Array} linkEntries @param {number} place
 */
function markColoredLinks(context, viewport, surface, { atlas: { links }, entries }, linkEntries, place) {
  const colors = new Map(entries.map(({ index, color }) => [index, color]));
  const width = viewport.network.degrees[place] < 40 ? 3.5 : 1.6;
  Object.assign(context, { fillStyle: surface.paper, globalAlpha: 0.45 });
  context.fillRect(0, 0, viewport.width, viewport.height);
  Object.assign(context, { globalAlpha: 1, lineWidth: width });
  let count = 0;
  for (let end = links.indexOf(place); end >= 0 && count++ < MOST_MARKED_LINKS; end = links.indexOf(place, end + 1)) {
    context.beginPath();
    context.moveTo(viewport.x(place), viewport.y(place));
    context.lineTo(viewport.x(links[end ^ 1]), viewport.y(links[end ^ 1]));
    Object.assign(context, { strokeStyle: colors.get(linkEntries[end >> 1]) ?? surface.ink }).stroke();
  }
}

/** Of an ego network. @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {number} place */
function markCenter(context, viewport, surface, place) {
  if (place < 0) return;
  const radius = viewport.radiusOf(place) + 10;
  context.beginPath();
  context.arc(viewport.x(place), viewport.y(place), radius, 0, 2 * Math.PI);
  context.setLineDash([4, 3]);
  Object.assign(context, { strokeStyle: surface.ink, lineWidth: 2 }).stroke();
  context.setLineDash([]);
  const font = `700 12px ${surface.font}`;
  write(context, "Center", viewport.x(place), viewport.y(place) - radius - 9, font, surface.ink, surface.paper);
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {number} place @param {number} width */
function markNode(context, viewport, surface, place, width) {
  if (place < 0) return;
  context.beginPath();
  context.arc(viewport.x(place), viewport.y(place), 1.15 * viewport.radiusOf(place) + 4, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: surface.paper, lineWidth: width + 2 });
  context.stroke();
  Object.assign(context, { strokeStyle: surface.ink, lineWidth: width });
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface @param {Point[]} region */
function markRegion(context, viewport, surface, region) {
  if (region.length < 2) return;
  const trace = () => {
    context.beginPath();
    for (const corner of region) context.lineTo(...viewport.toPixels(corner));
    context.closePath();
  };
  context.save();
  trace();
  context.rect(0, 0, viewport.width, viewport.height);
  Object.assign(context, { fillStyle: surface.paper, globalAlpha: 0.6 }).fill("evenodd");
  trace();
  context.setLineDash([5, 4]);
  Object.assign(context, { strokeStyle: surface.ink, globalAlpha: 1, lineWidth: 1.5 }).stroke();
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Surface} surface */
function paintTitle(context, { panel, left, top, width, height }, surface) {
  write(context, panel.title, 10, 15, `600 14px ${surface.font}`, surface.ink, surface.paper, "left");
  Object.assign(context, { fillStyle: surface.ink, globalAlpha: 0.25 });
  if (left) context.fillRect(0, 0, 1, height);
  if (top) context.fillRect(0, 0, width, 1);
}
