// Paints a scene on a canvas. It keeps no state: `look` says how.

const OTHER = "#9AA0A8";
const VERDICTS = [
  null,
  { name: "Right", color: "#0072B2", mark: "✓" },
  { name: "Partly right", color: "#F0E442", mark: "≈" },
  { name: "Wrong", color: "#D55E00", mark: "✗" },
];
const DASHES = [[], [6, 3], [2, 3]];
const COLORS_PER_DASH = 8;
const TITLE_HEIGHT = 26;
const MOST_NAMED_NODES = 16;
const TAU = 2 * Math.PI;

function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 140 ? "#111" : "#fff";
}

function isNamed(scene) {
  return scene.positions.length <= MOST_NAMED_NODES || Boolean(scene.sketch);
}

// Where each panel lies, and how positions map to pixels inside it.
function frames(scene, look) {
  const count = scene.panels.length;
  const reach = (axis) => Math.max(0.2, ...scene.positions.map((position) => Math.abs(position[axis])));
  const reaches = scene.sketch ? [1, 0.7] : [reach(0), reach(1)];
  const margin = isNamed(scene) ? 44 : 18; // a name hangs below its node
  const arrange = (stacked) => {
    const [width, height] = stacked ? [look.width, look.height / count] : [look.width / count, look.height];
    // Mirroring in the diagonal fits a wide layout into a tall panel, and is its own inverse.
    const turn = !scene.upright && height > 1.1 * width ? ([x, y]) => [y, x] : (point) => point;
    const [reachX, reachY] = turn(reaches);
    const fit = Math.min((width / 2 - margin) / reachX, ((height - TITLE_HEIGHT) / 2 - margin) / reachY);
    return { stacked, width, height, turn, fit };
  };
  const [beside, above] = [arrange(false), arrange(true)];
  const { stacked, width, height, turn, fit } = above.fit > 1.1 * beside.fit ? above : beside;
  const scale = Math.max(fit, 1) * look.zoom;
  // Smaller nodes leave room for names, and for links where those carry the colors.
  const roomUsed = scene.panels[0].linkChannels || isNamed(scene) ? 0.3 : 0.46;
  const radius = Math.max(1.6, Math.min(20, scene.sketch ? 15 : roomUsed * scene.spacing * scale));
  const [centerX, centerY] = turn(look.center);
  return scene.panels.map((panel, index) => {
    const [left, top] = stacked ? [0, index * height] : [index * width, 0];
    const [middleX, middleY] = [left + width / 2, top + (height + TITLE_HEIGHT) / 2];
    return {
      panel, left, top, width, height, scale, radius,
      toPixels(position) {
        const [x, y] = turn(position);
        return [middleX + (x - centerX) * scale, middleY - (y - centerY) * scale];
      },
      toPosition: ([x, y]) => turn([centerX + (x - middleX) / scale, centerY - (y - middleY) / scale]),
    };
  });
}

function paint(context, scene, look) {
  context.fillStyle = look.paper;
  context.fillRect(0, 0, look.width, look.height);
  for (const frame of frames(scene, look)) {
    const points = scene.positions.map(frame.toPixels);
    context.save();
    context.beginPath();
    context.rect(frame.left, frame.top, frame.width, frame.height);
    context.clip();
    paintLinks(context, scene, look, frame, points);
    points.forEach((point, node) => paintNode(context, scene, look, frame, point, node));
    paintNames(context, scene, look, frame, points);
    paintTitle(context, look, frame);
    context.restore();
  }
}

function paintLinks(context, scene, look, frame, points) {
  const { links, strongLinks, channels } = scene;
  const count = links.length / 2;
  const channelOf = frame.panel.linkChannels?.subarray(stepOf(frame.panel, look.time) * count);
  const batches = new Map();
  for (let link = 0; link < count; link++) {
    const [a, b] = [links[2 * link], links[2 * link + 1]];
    const channel = channelOf?.[link];
    let style = "plain";
    if (look.focus < 0 ? channel < scene.colored : channel === look.focus) style = channel;
    else if (strongLinks ? strongLinks[link] : !channelOf && (a === look.picked || b === look.picked)) style = "strong";
    if (!batches.has(style)) batches.set(style, new Path2D());
    batches.get(style).moveTo(...points[a]);
    batches.get(style).lineTo(...points[b]);
  }
  // Wide lines are slow without a graphics card, so only small graphs get them.
  const width = count < 60 ? 3 : count < 1200 ? 1.6 : 1;
  const stroke = (path, color, alpha, lineWidth, dash = []) => {
    Object.assign(context, { strokeStyle: color, globalAlpha: alpha, lineWidth });
    context.setLineDash(dash);
    context.stroke(path);
  };
  const faintness = Math.max(0.07, Math.min(0.4, 4.5 / Math.sqrt(count)));
  if (batches.has("plain")) stroke(batches.get("plain"), look.ink, faintness, 1);
  for (const [style, path] of batches) {
    if (style === "strong") stroke(path, look.ink, 0.75, 1.8);
    else if (style === look.focus) stroke(path, focusColor(scene, look), 1, Math.max(width, 1.6));
    else if (style !== "plain") stroke(path, channels[style].color, 0.9, width, dashOf(scene, style));
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
}

function dashOf(scene, channel) {
  return DASHES[scene.colored <= DASHES.length ? channel : Math.floor(channel / COLORS_PER_DASH)];
}

function focusColor(scene, look) {
  return look.focus < scene.colored ? scene.channels[look.focus].color : VERDICTS[1].color;
}

// The slices of a node's pie as [color, share], the mark on it, and how full it is.
function appearance(scene, look, panel, node) {
  const scores = scoresAt(scene, panel, look.time, node);
  const total = scores.reduce((sum, score) => sum + score, 0);
  if (look.judge) {
    const verdict = VERDICTS[verdictAt(scene, panel, look.time, node)];
    return verdict ? { slices: [[verdict.color, 1]], fullness: 1, ...verdict } : { slices: [], fullness: 0 };
  }
  if (look.focus >= 0) {
    const share = Math.min(1, scores[look.focus]);
    return { slices: [[focusColor(scene, look), share]], fullness: total > 0 ? 1 : 0, outlined: true };
  }
  if (total === 0) return { slices: [], fullness: 0 };
  const main = scores.slice(0, scene.colored);
  const slices = main.map((score, channel) => [scene.channels[channel].color, score / total]);
  const top = scores.indexOf(Math.max(...scores));
  const other = 1 - main.reduce((sum, score) => sum + score, 0) / total;
  const isTie = scores.lastIndexOf(scores[top]) !== top;
  // A cluster's number would be mistaken for the node's name.
  const isMarked = top < scene.colored && !isTie && !(panel.linkChannels && isNamed(scene));
  const { mark, color } = isMarked ? scene.channels[top] : {};
  return { slices: [...slices, [OTHER, other]], fullness: Math.min(1, total), mark, color, mixed: scores[top] < 0.6 * total };
}

function paintNode(context, scene, look, frame, [x, y], node) {
  const { slices, fullness, mark, color, outlined, mixed } = appearance(scene, look, frame.panel, node);
  const known = scene.known?.[node];
  const radius = frame.radius * (known ? 0.92 : fullness || isNamed(scene) ? 0.62 + 0.38 * Math.sqrt(fullness) : 0.45);
  const outline = new Path2D();
  if (known) outline.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else outline.arc(x, y, radius, 0, TAU);
  context.fillStyle = look.paper;
  context.fill(outline);

  if (known) {
    context.save();
    context.clip(outline);
  }
  let angle = -TAU / 4;
  for (const [fill, share] of slices) {
    if (share < 0.004) continue;
    context.beginPath();
    if (share < 0.996) context.moveTo(x, y);
    context.arc(x, y, known ? 1.5 * radius : radius, angle, (angle += share * TAU));
    context.fillStyle = fill;
    context.fill();
  }
  if (known) context.restore();

  if (known || !fullness || outlined) {
    context.strokeStyle = look.ink;
    context.globalAlpha = known ? 1 : 0.5;
    context.lineWidth = known && radius > 4 ? 2 : 1;
    context.stroke(outline);
    context.globalAlpha = 1;
  }
  // A mark would hide the slices of a small, mixed pie.
  if (mark && radius >= (look.judge ? 4 : mixed ? 13 : 7.5)) {
    const size = Math.min(14, radius * (look.judge ? 1.5 : mixed || mark.length > 2 ? 0.75 : 1));
    write(context, mark, x, y + 0.5, `700 ${size}px ${look.font}`, inkOn(color), look.judge ? null : color);
  }
  if (node === look.picked || node === look.hovered) {
    context.beginPath();
    context.arc(x, y, frame.radius * (known ? 1.35 : 1) + 4, 0, TAU);
    context.strokeStyle = look.ink;
    context.lineWidth = node === look.picked ? 2.5 : 1;
    context.stroke();
  }
}

function paintNames(context, scene, look, frame, points) {
  const all = isNamed(scene) || frame.radius >= 19.9;
  points.forEach(([x, y], node) => {
    if (!all && node !== look.picked) return;
    const name = scene.names[node] ?? "";
    const text = name.length > 26 ? `${name.slice(0, 25)}…` : name;
    const below = y + frame.radius + (node === look.picked ? 16 : 11);
    write(context, text, x, below, `${node === look.picked ? 600 : 400} 12px ${look.font}`, look.ink, look.paper);
  });
}

function paintTitle(context, look, frame) {
  const font = `600 14px ${look.font}`;
  write(context, frame.panel.title, frame.left + 10, frame.top + 15, font, look.ink, look.paper, "left");
  context.globalAlpha = 0.2;
  context.fillStyle = look.ink;
  if (frame.left) context.fillRect(frame.left, 0, 1, frame.height);
  if (frame.top) context.fillRect(0, frame.top, frame.width, 1);
}

function write(context, text, x, y, font, color, halo, textAlign = "center") {
  Object.assign(context, { font, textAlign, textBaseline: "middle", lineJoin: "round", fillStyle: color });
  if (halo) {
    Object.assign(context, { strokeStyle: halo, lineWidth: 3 });
    context.strokeText(text, x, y);
  }
  context.fillText(text, x, y);
}

// What the colors and shapes now on screen mean.
function legendEntries(scene, look) {
  const colored = scene.channels.slice(0, Math.min(scene.colored, 12)).map((entry, channel) => ({ ...entry, channel }));
  const other = scene.channels.length > scene.colored ? [{ name: "other", color: OTHER, mark: "" }] : [];
  const known = scene.known ? [{ name: "known", shape: "known" }] : [];
  if (look.judge) return [...VERDICTS.slice(1), ...known, { name: "no true labels", shape: "blank" }];
  if (look.focus >= scene.colored) {
    colored.push({ ...scene.channels[look.focus], color: focusColor(scene, look), channel: look.focus });
  }
  return [...colored, ...other, ...known, ...(scene.known ? [{ name: "not reached", shape: "blank" }] : [])];
}

// The view with its legend underneath, at a resolution fit for slides.
function picture(scene, look) {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d");
  const font = `13px ${look.font}`;
  const entries = legendEntries(scene, look).filter(({ channel, shape }) => look.focus < 0 || shape || channel === look.focus);
  let [x, y] = [12, look.height + 14];
  context.font = font;
  const placed = entries.map((entry) => {
    const width = context.measureText(entry.name).width + 36;
    if (x > 12 && x + width > look.width) [x, y] = [12, y + 22];
    x += width;
    return { ...entry, x: x - width, y };
  });
  Object.assign(canvas, { width: 3 * look.width, height: 3 * (y + 18) });
  context.scale(3, 3);
  context.fillStyle = look.paper;
  context.fillRect(0, 0, look.width, y + 18);
  paint(context, scene, { ...look, hovered: -1 });
  for (const { name, color, mark, shape, x, y } of placed) {
    context.beginPath();
    if (shape === "known") context.rect(x + 2, y - 6, 12, 12);
    else context.arc(x + 8, y, shape ? 5 : 9, 0, TAU);
    Object.assign(context, { fillStyle: color, strokeStyle: look.ink, lineWidth: shape === "known" ? 2 : 1 });
    if (shape) context.stroke();
    else context.fill();
    if (mark) write(context, mark, x + 8, y, `700 10px ${look.font}`, inkOn(color));
    write(context, name, x + 21, y, font, look.ink, null, "left");
  }
  return canvas;
}
