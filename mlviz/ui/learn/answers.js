// Keeps a student's answers in this browser, for all of its tabs, and keeps their place as the lesson changes.

import { storage } from "../../figures/player/storage.js";
import { Outbox } from "../live/actions.js";
import { STREAMLIT_PARTS } from "../live/internals.js";

const KEY = "mlviz-answers";

/**
 * @typedef {object} AnswersData
 * @property {Record<string, string> | null} known What the server has been told is kept here.
 * @property {{id: string, answers: Record<string, string> | null} | null} change The last one. No answers clear all.
 * @property {number} lesson
 */

/** @param {Mount<AnswersData>} mount */
export default function (mount) {
  const { known, change, lesson } = mount.data;
  const outbox = Outbox.of(mount);
  const kept = () => storage("localStorage").getItem(KEY) ?? "{}";
  // Each change is made once, and so never undoes what another tab did after it.
  const isNew = change !== null && change.id !== storage("sessionStorage").getItem(KEY);
  if (isNew) {
    storage("localStorage").setItem(
      KEY,
      JSON.stringify(change.answers ? { ...JSON.parse(kept()), ...change.answers } : {}),
    );
    storage("sessionStorage").setItem(KEY, change.id);
  }
  const report = () => kept() === JSON.stringify(known) || outbox.send(JSON.parse(kept()), true);
  if (!outbox.isWaiting) report();
  window.onstorage = ({ key }) => key === KEY && mount.parentElement.isConnected && report();

  // The button that was pressed is gone, so the focus goes to what it brought.
  const before = window.mlvizLesson?.[0].isConnected ? window.mlvizLesson[1] : lesson;
  window.mlvizLesson = [mount.parentElement, lesson];
  const main = document.querySelector(STREAMLIT_PARTS.main);
  if (lesson !== before) main?.scrollTo(0, 0);
  else if (!isNew) return;
  const target = main?.querySelector(lesson === before ? ".st-key-question" : "h1");
  if (target instanceof HTMLElement && !document.activeElement?.closest(STREAMLIT_PARTS.sidebar)) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
}
