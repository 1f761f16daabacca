// The browser's storage. A frame on another site may be refused it, and then values last until the page is reloaded.

/** @typedef {Pick<Storage, "getItem" | "setItem">} Store */

/** @param {"localStorage" | "sessionStorage"} name @returns {Store} */
export function storage(name) {
  try {
    return window[name];
  } catch {
    return standIn(`mlviz ${name}`);
  }
}

/** It is kept on the window, since each component has its own copy of this module. @param {string} name @returns {Store} */
function standIn(name) {
  /** @type {Map<string, string>} */
  const values = Reflect.get(window, name) ?? new Map();
  Reflect.set(window, name, values);
  return { getItem: (key) => values.get(key) ?? null, setItem: (key, value) => values.set(key, value) };
}
