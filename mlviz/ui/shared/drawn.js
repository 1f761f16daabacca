// Mounted last, this tells the sliders which of their moves the page now shows.

/** @param {Mount<number>} mount */
export default function ({ data }) {
  requestAnimationFrame(() => dispatchEvent(new CustomEvent("mlviz:drawn", { detail: data })));
}
