// Runs before a page's own scripts, and gives it `mlvizAtRest`, which `settle` in browser.py waits for.

(() => {
  const LOOK_MILLISECONDS = 15;
  /** A page that is calm for this many looks is at rest, even if something that it began is still open. */
  const PATIENT_LOOKS = 34;
  /** Shorter timers put off the answer to a gesture. Longer ones are timeouts. */
  const LONGEST_DELAY = 400;
  const LONGEST_START = 10_000;
  /** `POLL_SECONDS` in task.py. */
  const POLL_MILLISECONDS = 500;
  /** The numbers of fields in Streamlit's BackMsg and ForwardMsg. */
  const FIELDS = { rerunScript: 11, fileUrlsRequest: 16, newSession: 4, scriptFinished: 6, fileUrlsResponse: 19 };

  const { setTimeout, setInterval, clearTimeout, WebSocket } = window;
  const timers = new Set();
  const requests = new Set();
  let runsAskedFor = 0;
  let isRunning = false;
  /** Until when the run that was last asked for is waited for. A cut may have lost the request. */
  let runDueUntil = 0;
  /** Counts what has happened, to tell whether anything did between two looks. */
  let events = 0;

  window.setTimeout = (callback, delay = 0, ...values) => {
    const timer = setTimeout(() => {
      if (timers.delete(timer)) events += 1;
      callback(...values);
    }, delay);
    if (delay <= LONGEST_DELAY) timers.add(timer);
    return timer;
  };

  window.setInterval = (callback, delay, ...values) => {
    const timer = setInterval(callback, delay, ...values);
    if (delay === POLL_MILLISECONDS) timers.add(timer);
    return timer;
  };

  window.clearTimeout = window.clearInterval = (timer) => {
    timers.delete(timer);
    clearTimeout(timer);
  };

  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    requests.add(this);
    this.addEventListener("loadend", () => requests.delete(this));
    send.call(this, body);
  };

  /** The numbers of the fields in a protocol buffer that has only varints and fields with a length. */
  function fieldsOf(message) {
    const bytes = new Uint8Array(message);
    const fields = [];
    let place = 0;
    const varint = () => {
      let value = 0;
      for (let shift = 0; ; shift += 7) {
        const byte = bytes[place++];
        value += (byte & 127) * 2 ** shift;
        if (!(byte & 128)) return value;
      }
    };
    while (place < bytes.length) {
      const key = varint();
      const length = varint();
      fields.push(key >> 3);
      if ((key & 7) === 2) place += length;
    }
    return fields;
  }

  function noteSent(fields) {
    if (fields.includes(FIELDS.rerunScript)) {
      runsAskedFor += 1;
      runDueUntil = performance.now() + LONGEST_START;
    }
    if (fields.includes(FIELDS.fileUrlsRequest)) requests.add("upload");
  }

  function noteReceived(fields) {
    events += 1;
    if (fields.includes(FIELDS.newSession)) {
      runsAskedFor = Math.max(runsAskedFor - 1, 0);
      runDueUntil = 0;
      isRunning = true;
    }
    if (fields.includes(FIELDS.scriptFinished)) isRunning = false;
    if (fields.includes(FIELDS.fileUrlsResponse)) requests.delete("upload");
  }

  window.WebSocket = class extends WebSocket {
    constructor(...values) {
      super(...values);
      this.isStreamlits = this.url.endsWith("/_stcore/stream");
      if (this.isStreamlits) this.addEventListener("message", ({ data }) => noteReceived(fieldsOf(data)));
    }

    send(message) {
      if (this.isStreamlits) noteSent(fieldsOf(message));
      super.send(message);
    }
  };

  /** No run is under way, no action is unanswered, and every component is drawn. */
  function isCalm() {
    const state = document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
    const players = [...document.querySelectorAll("[class*='_player '] .stBidiComponentIsolated")];
    // A component gets its root, then its markup, and then its script runs.
    const roots = [...document.querySelectorAll(".stBidiComponentIsolated")].map((host) => host.shadowRoot);
    const outboxes = Object.values(window.mlvizOutboxes ?? {});
    const isPending =
      document.querySelector("[data-testid=stSkeleton], .desk-queue:empty, [class*=st-key-running_]") ||
      outboxes.some((each) => each.isWaiting && each.mount.parentElement.isConnected) ||
      roots.some((root) => !root?.firstChild || root.querySelector(".slider label:empty")) ||
      players.some((host) => !host.shadowRoot?.querySelector(".player[data-step]"));
    return state === "notRunning" && !isPending && performance.now() > runDueUntil;
  }

  /** Whether nothing has been begun that could change the page. */
  function isIdle() {
    const isMoving = document
      .getAnimations()
      .some((each) => each.playState === "running" && Number.isFinite(each.effect.getComputedTiming().endTime));
    return !(runsAskedFor || isRunning || timers.size || requests.size || isMoving);
  }

  /** The channel of the page that is shown, if it has one. */
  function openChannel() {
    const channel = window.mlvizChannel;
    return channel?.socket.readyState <= WebSocket.OPEN ? channel : undefined;
  }

  /** After a frame, and after the tasks that are queued, such as React's. */
  async function nextLook() {
    await new Promise((resolve) => setTimeout(resolve, LOOK_MILLISECONDS));
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 100 }));
    await new Promise(requestAnimationFrame);
  }

  /**
   * Resolves once the page has been calm for `milliseconds`, and is idle before and after the channel has caught up.
   * Looks are counted, not time: a browser that is too busy to be looked at is not at rest.
   */
  window.mlvizAtRest = async (milliseconds) => {
    const leastLooks = milliseconds / LOOK_MILLISECONDS;
    let calmLooks = 0;
    let idleSince = null;
    while (calmLooks <= Math.max(PATIENT_LOOKS, leastLooks)) {
      const channel = openChannel();
      const hadCaughtUp = idleSince === events && channel?.answered === channel?.asked;
      await nextLook();
      calmLooks = isCalm() ? calmLooks + 1 : 0;
      if (!calmLooks || !isIdle()) {
        idleSince = null;
      } else if (idleSince !== events) {
        idleSince = events;
        openChannel()?.ask();
      } else if (hadCaughtUp && calmLooks > leastLooks) {
        return true;
      }
    }
    runsAskedFor = 0; // Streamlit merges requests that come close together
    return true;
  };
})();
