// Names from the data only ever reach the page through textContent.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Node[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {ParentNode} root @param {string} selector */
export function part(root, selector) {
  return /** @type {HTMLInputElement} */ (root.querySelector(selector));
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

export function prefersCalm() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

export function isTouched() {
  return matchMedia("(pointer: coarse)").matches;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {number} count */
export function grouped(count) {
  return count.toLocaleString("en");
}

/** @param {unknown[]} one @param {unknown[]} other */
export function isSameList(one, other) {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}
