/** What `scene.py` sends. Arrays over nodes follow `Atlas.nodes`; an index into them is a "place". */
interface Scene {
  /** For a figure. The caption says what the colors are. */
  title: string;
  caption: string;
  selected: Uint8Array | null;
  map: MapDetails | null;
  atlas: Atlas;
  /** The labels or clusters, the commonest first. */
  entries: Entry[];
  noun: string;
  panels: Panel[];
  known: Uint8Array | null;
  strongLinks: Uint8Array | null;
  autoplay?: boolean;
  /** Whether a page describes lassoed regions and adds expanded neighbors. */
  explores?: boolean;
  /** The names of all nodes, where only some are drawn. */
  directory?: string[] | null;
  /** The parameters whose moves the page shows without a rerun. */
  previewed?: string[];
  /** When the slider was moved to the values behind this scene. */
  movedAt?: number;
  sketch: Sketch | null;
  mostNodes?: number;
  /** The node that an ego network is drawn around. */
  center?: number | null;
}

/** What `node_map.py` adds for Explore's map. */
interface MapDetails {
  /** The one that gives the colors. */
  column: string;
  /** Of a scale of numbers or dates: shares of its length, and their texts. */
  ticks: [number, string][] | null;
  /** What the legend calls the nodes without a value, if there are any. */
  blank: string;
  hasOthers: boolean;
  sizes: { radii: Uint8Array; ends: [string, string] } | null;
  nSelected: number;
  regions: Region[];
  /** How many selected nodes each region has. */
  regionCounts: Int32Array;
  /** Where many values have colors: those that have a place of their own. They are named in place of the regions. */
  values: Region[] | null;
  trays: { corners: [Point, Point]; caption: string }[];
  /** For each of the first entries: its nodes from `starts`, and how many of them are selected. */
  smallMaps: { starts: Int32Array; nodes: Int32Array; counts: number[] } | null;
  notes: string[] | null;
  /** Null where they are the names. */
  ids: string[] | null;
  /** Drawn in place of the atlas's. A link's style is twice its place in `colors`, and 1 more if it is negative.
   * `types` has the name at each place, or "" for a type that is not drawn. */
  links: {
    ends: Int32Array;
    styles: Uint16Array;
    colors: string[];
    types: string[];
    isDirected: boolean;
    isSigned: boolean;
  } | null;
}

interface Region {
  name: string;
  column: string;
  level: number;
  at: Point;
  reach: number;
  /** Closed lines. Only the first level has any. */
  outline: Point[][];
  /** Of a value. */
  entry?: number;
}

/** As in `explore/selection.py`. */
type Filter = (string | number)[];

interface Atlas {
  layout: string;
  nodes: Int32Array;
  /** x, y, x, y, … */
  positions: Float32Array;
  /** Pairs of places. */
  links: Int32Array;
  /** Places, the best linked first. */
  ranking: Int32Array;
  names: string[];
  truths: string[];
  truthOf: Int32Array;
  /** Whether anyone knows each node's labels. */
  hasTruth: Uint8Array;
  land: number[][][];
  spacing: number;
  upright: boolean;
  /** How many nodes there are, drawn or not. */
  total: number;
}

interface Entry {
  index: number;
  name: string;
  /** Null for those that share the gray of "other". */
  color: string | null;
  mark: string;
  inLegend: boolean;
}

interface Panel {
  title: string;
  /** By step. Those still being computed are null. */
  frames: (Frame | null)[];
  hasEnded: boolean;
  /** If they differ from the scene's. */
  known: Uint8Array | null;
}

interface Frame {
  /** Each node's few largest entries, and their shares of its total in 255ths. */
  entries: Uint16Array;
  shares: Uint8Array;
  totals: Float32Array;
  verdicts: Uint8Array | null;
  /** Equal where two nodes were given the same labels. */
  answers: Uint32Array | null;
  linkEntries: Uint16Array | null;
  /** Codes of `CHANGES`, or 0. */
  changes: Uint8Array | null;
}

/** What the viewer has chosen, as in `ui/live/view.py`. Nodes are numbered as in the whole network. */
interface View {
  node: number | null;
  step: number | null;
  focus: number | null;
  judge: boolean;
  only: string | null;
  region: string | null;
  expanded: number[];
  camera: string | null;
}

type Point = [number, number];

interface Camera {
  zoom: number;
  /** Relative to the middle of the network. */
  center: Point;
}

/** The canvas in CSS pixels, and the page's theme. */
interface Surface {
  width: number;
  height: number;
  density: number;
  ink: string;
  paper: string;
  font: string;
  isVector?: boolean;
}

interface Sketch {
  /** x, y, a bit for each label, and whether they are hidden. */
  nodes: number[][];
  links: number[][];
}
