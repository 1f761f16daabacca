// What the browser code reads from Streamlit's page without a promise. The browser tests fail if it changes.

/** Selectors of Streamlit's own parts. */
export const STREAMLIT_PARTS = {
  /** What scrolls beside the sidebar. */
  main: "[data-testid=stMain]",
  sidebar: "[data-testid=stSidebar]",
  table: "[data-testid=stDataFrame]",
  downloadButton: "[data-testid=stDownloadButton] button",
};

/** Whether the tab is connected to Streamlit, and whether its page has been run to the end. */
export function appState() {
  const app = /** @type {HTMLElement | null} */ (document.querySelector("[data-testid=stApp]"));
  const isConnected = app?.dataset.testConnectionState === "CONNECTED";
  return { isConnected, isAtRest: isConnected && app?.dataset.testScriptState === "notRunning" };
}

/** Calls `listener` each time that the tab is connected again. @param {() => void} listener */
export function onReconnect(listener) {
  watchApp("data-test-connection-state", () => appState().isConnected && listener());
}

/** Calls `listener` each time that a run of the page ends. @param {() => void} listener */
export function onRunEnd(listener) {
  watchApp("data-test-script-state", () => appState().isAtRest && listener());
}

/** @param {string} attribute @param {() => void} listener */
function watchApp(attribute, listener) {
  const app = document.querySelector("[data-testid=stApp]");
  if (app) new MutationObserver(listener).observe(app, { attributeFilter: [attribute] });
}
