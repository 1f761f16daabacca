/** What Streamlit passes to a component's default export, at first and whenever its data changes. */
interface Mount<Data> {
  data: Data;
  parentElement: HTMLElement | ShadowRoot;
  setStateValue(name: string, value: unknown): void;
  setTriggerValue(name: string, value: unknown): void;
}

/** How components on one page tell each other what happened. Times are milliseconds since 1970. */
interface WindowEventMap {
  "mlviz:move": CustomEvent<{ name: string; value: number | string; at: number }>;
  "mlviz:drawn": CustomEvent<number>;
  "mlviz:step": Event;
}

interface Window {
  /** The Learn page's component, and the lesson that it last saw. */
  mlvizLesson?: [Node, number];
  /** By key, for the parts of the page that follow a player. */
  mlvizPlayers?: Record<string, import("../../figures/player/player.js").Player>;
  mlvizChannel?: import("../live/channel.js").Channel;
  mlvizOutboxes?: Record<string, import("../live/actions.js").Outbox>;
  mlvizRerun?: () => void;
}
