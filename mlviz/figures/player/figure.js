// The view as a figure for a paper: on white, under a title, with a legend and a line that says what the colors are.

import { contextOf, element, part } from "./dom.js";
import { legendKeys, paintLegend } from "./legend.js";
import { write } from "./names.js";
import { SvgContext } from "./svg.js";
/** @import { Player } from "./player.js" */

const PRINT = { density: 3, ink: "#1a1c23", paper: "#ffffff", font: "Helvetica, Arial, sans-serif" };
const MARGIN = 14;

/** @param {Player} player */
export function openFigure(player) {
  const dialog = /** @type {HTMLDialogElement} */ (player.root.querySelector("dialog"));
  const [title, caption] = [part(dialog, "[name=title]"), part(dialog, "[name=caption]")];
  // A title that was typed stays for the next figure of the same data.
  if (title.defaultValue !== player.scene.title) title.value = title.defaultValue = player.scene.title;
  caption.value = captionOf(player);
  /** @type {import("./painter.js").Painter[]} */
  const painters = [];
  const picture = () => {
    const { width, height } = player.surface;
    const canvas = element("canvas");
    // The first pass only measures.
    const size = [width, paintFigure(contextOf(canvas), player, title.value, caption.value, null)];
    Object.assign(canvas, { width: PRINT.density * size[0], height: PRINT.density * size[1] });
    const context = contextOf(canvas);
    context.scale(PRINT.density, PRINT.density);
    context.fillStyle = PRINT.paper;
    context.fillRect(0, 0, size[0], size[1]);
    paintFigure(context, player, title.value, caption.value, () =>
      player.paint(context, { ...PRINT, width, height }, painters),
    );
    part(dialog, ".preview").replaceChildren(
      Object.assign(canvas, { role: "img", ariaLabel: "Preview of the figure" }),
    );
    return canvas;
  };
  /** @param {Blob | null} blob @param {string} suffix */
  const save = (blob, suffix) => {
    const name =
      title.value
        .replace(/[^\p{L}\p{N}]+/gu, "-")
        .replace(/^-|-$/g, "")
        .slice(0, 80) || "mlviz";
    if (blob) element("a", { href: URL.createObjectURL(blob), download: `${name}.${suffix}` }).click();
  };
  title.oninput = caption.oninput = picture;
  part(dialog, "[name=png]").onclick = () => picture().toBlob((blob) => save(blob, "png"));
  part(dialog, "[name=svg]").onclick = () => {
    const { width, height } = player.surface;
    const svg = new SvgContext(width, picture().height / PRINT.density, PRINT.density);
    const context = /** @type {CanvasRenderingContext2D} */ (/** @type {unknown} */ (svg));
    svg.add("rect", { width: "100%", height: "100%", fill: PRINT.paper });
    paintFigure(context, player, title.value, caption.value, () =>
      player.paint(context, { ...PRINT, width, height, isVector: true }, []),
    );
    save(new Blob([new XMLSerializer().serializeToString(svg.root)], { type: "image/svg+xml" }), "svg");
  };
  part(dialog, "[name=close]").onclick = () => dialog.close();
  dialog.onkeydown = dialog.onkeyup = (event) => event.stopPropagation();
  picture();
  dialog.showModal();
}

/** The scene's own line, and what the viewer has chosen since. @param {Player} player */
export function captionOf({ scene, view, timeline, controls, camera }) {
  const focus = scene.entries.find(({ index }) => index === view.focus)?.name;
  return [
    view.judge ? scene.caption.replace("Colors show", "Colors show the right and wrong") : scene.caption,
    focus && `Only ${focus} is shown.`,
    timeline.last && `Step ${Math.round(timeline.time)} of ${timeline.last}.`,
    controls.extent() && `${controls.extent()}${camera.zoom > 1.05 ? ", of which a part is in sight" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Returns the figure's height.
 * @param {CanvasRenderingContext2D} context @param {Player} player @param {string} title @param {string} caption
 * @param {(() => void) | null} paintPicture
 */
function paintFigure(context, player, title, caption, paintPicture) {
  const { scene, view, surface } = player;
  const width = surface.width - 2 * MARGIN;
  let height = 0;
  /** @param {number} left @param {() => number} paint Paints at the origin, and returns its height. */
  const stack = (left, paint) => {
    context.save();
    context.translate(left, height);
    height += paint();
    context.restore();
  };
  const keys = legendKeys(scene, view, player.viewports()[0].sizeEnds).filter(
    ({ index, shape }) => view.focus === null || shape || index === view.focus,
  );
  stack(MARGIN, () => paintParagraph(context, title, `700 17px ${PRINT.font}`, 24, width));
  stack(0, () => {
    paintPicture?.();
    return surface.height + 6;
  });
  stack(MARGIN, () => paintLegend(context, keys, { ...PRINT, width, height }));
  stack(MARGIN, () => paintParagraph(context, caption, `13px ${PRINT.font}`, 18, width));
  return height + MARGIN / 2;
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {string} font @param {number} leading @param {number} width */
function paintParagraph(context, text, font, leading, width) {
  context.font = font;
  /** @type {string[]} */
  const lines = [];
  for (const word of text.match(/\S{1,40}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && context.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  for (const [row, line] of lines.entries())
    write(context, line, 0, (row + 0.8) * leading, font, PRINT.ink, null, "left");
  return (lines.length + 0.3) * leading;
}
