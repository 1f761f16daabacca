// A change of page leaves a history entry without a query. Filling it in keeps that gesture to one entry.

/** @param {Mount<{query: string}>} mount */
export default function ({ data }) {
  if (!location.search && data.query) history.replaceState(history.state, "", `?${data.query}`);
}
