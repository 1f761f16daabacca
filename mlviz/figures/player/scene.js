// Reads the bytes that scene.py writes.

function decodeScene(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const scene = JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)));
  const numbers = new Uint16Array(Uint8Array.from(bytes.subarray(4 + length)).buffer);
  const unpack = (owner, ...names) => {
    for (const name of names) owner[name] &&= numbers.subarray(...owner[name]);
  };
  unpack(scene, "links", "strongLinks", "known");
  for (const panel of scene.panels) unpack(panel, "roots", "verdicts", "linkChannels");
  scene.lastStep = Math.max(...scene.panels.map((panel) => panel.steps - 1));
  return scene;
}

// A panel with fewer steps than its neighbor stays on its last.
function stepOf(panel, time) {
  return Math.min(Math.round(time), panel.steps - 1);
}

// A node's score in every channel. Between two steps, the scores glide.
function scoresAt(scene, panel, time, node) {
  const width = scene.channels.length;
  const scores = new Array(width).fill(0);
  if (!panel.roots) return scores;
  const early = Math.min(Math.floor(time), panel.steps - 1);
  const late = Math.min(early + 1, panel.steps - 1);
  const [from, to] = [early, late].map((step) => (step * scene.positions.length + node) * width);
  for (let channel = 0; channel < width; channel++) {
    const [a, b] = [panel.roots[from + channel] / 65535, panel.roots[to + channel] / 65535];
    scores[channel] = a * a + (b * b - a * a) * (time % 1);
  }
  return scores;
}

function verdictAt(scene, panel, time, node) {
  return panel.verdicts ? panel.verdicts[stepOf(panel, time) * scene.positions.length + node] : 0;
}
