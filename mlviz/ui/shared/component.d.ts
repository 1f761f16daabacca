/** What Streamlit passes to a component's default export, at first and whenever its data changes. */
interface Mount<Data> {
  data: Data;
  parentElement: HTMLElement | ShadowRoot;
  setStateValue(name: string, value: unknown): void;
  setTriggerValue(name: string, value: unknown): void;
}
