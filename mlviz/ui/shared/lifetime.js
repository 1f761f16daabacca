/**
 * Listen to the window for as long as an element is on the page.
 * @template {keyof WindowEventMap} Type
 * @param {Element} owner @param {Type} type @param {(event: WindowEventMap[Type]) => void} listener
 */
export function listenWhileShown(owner, type, listener) {
  /** @param {WindowEventMap[Type]} event */
  const guarded = (event) => (owner.isConnected ? listener(event) : removeEventListener(type, guarded));
  addEventListener(type, guarded);
}
