// A change of page leaves a history entry without a query. Filling it in keeps that gesture to one entry.

/** @param {Mount<{query: string, replaces?: boolean}>} mount */
export default function ({ data }) {
  if ((data.replaces || !location.search) && data.query) history.replaceState(history.state, "", `?${data.query}`);
}
