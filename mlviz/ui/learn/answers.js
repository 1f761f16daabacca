// Keeps a student's answers in this browser. Until the server has been told of them, `answers` is null.

const KEY = "mlviz-answers";

/** @param {Mount<{answers: Record<string, string> | null, isCleared: boolean}>} mount */
export default function ({ data, setStateValue }) {
  const kept = data.isCleared ? {} : JSON.parse(localStorage.getItem(KEY) ?? "{}");
  if (data.answers) localStorage.setItem(KEY, JSON.stringify({ ...kept, ...data.answers }));
  else setStateValue("kept", kept);
}
