// The drawn nodes and links, with what is worked out from them once.

const MOST_NODES_ALL_NAMED = 16;

/** @param {Int32Array} links Pairs of places. @param {number} place */
export function neighborsAlong(links, place) {
  const found = [];
  for (let end = links.indexOf(place); end >= 0; end = links.indexOf(place, end + 1)) found.push(links[end ^ 1]);
  return found;
}

export class Network {
  /** @type {Map<number, number[]>} */
  #neighbors = new Map();

  /** @param {Atlas} atlas */
  constructor(atlas) {
    const { positions, links, names } = atlas;
    this.atlas = atlas;
    this.count = positions.length / 2;
    this.isSmall = this.count <= MOST_NODES_ALL_NAMED;
    /** Serial numbers would only clutter the picture. */
    this.hasWordyNames = names.slice(0, 50).some((name) => /\D/.test(name));
    this.degrees = new Int32Array(this.count);
    for (let end = 0; end < links.length; end++) this.degrees[links[end]]++;
    this.mostLinks = this.degrees[atlas.ranking[0]] || 1;
    this.bounds = this.boundsOf(this.degrees.keys());
  }

  /** @param {Iterable<number>} places @returns {{middle: Point, reach: Point}} */
  boundsOf(places) {
    let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const place of places) {
      const [x, y] = [this.atlas.positions[2 * place], this.atlas.positions[2 * place + 1]];
      left = Math.min(left, x);
      right = Math.max(right, x);
      low = Math.min(low, y);
      high = Math.max(high, y);
    }
    if (left > right) return { middle: [0, 0], reach: [0, 0] };
    return { middle: [(left + right) / 2, (low + high) / 2], reach: [(right - left) / 2, (high - low) / 2] };
  }

  /** @param {number} place @returns {Point} */
  position(place) {
    return [this.atlas.positions[2 * place], this.atlas.positions[2 * place + 1]];
  }

  /** Where a node of the whole network is among the drawn ones, or -1. @param {number | null} node */
  placeOf(node) {
    const { nodes } = this.atlas;
    return node === null ? -1 : nodes[node] === node ? node : nodes.indexOf(node);
  }

  /** @param {number} place */
  neighbors(place) {
    let found = this.#neighbors.get(place);
    if (!found) {
      found = neighborsAlong(this.atlas.links, place);
      this.#neighbors.set(place, found);
    }
    return found;
  }

  /** The places of some nodes of the whole network, and of their neighbors. @param {number[]} nodes */
  around(nodes) {
    const places = nodes.map((node) => this.placeOf(node)).filter((place) => place >= 0);
    return places.flatMap((place) => [place, ...this.neighbors(place)]);
  }
}
