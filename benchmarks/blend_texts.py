"""Blend on texts, from a handful of labels: accuracy, what to label next, wrong labels, and labels from searches.

`MLVIZ_SAMPLES` names a folder with `banking77/questions.csv` (id, text, label) and `split.csv`, and with
`debian-relations/links.csv` and `packages.csv` (id, section, description).
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import mlviz
from benchmarks.harness import Result
from mlviz.core.arrays import Bools, Ints
from mlviz.core.edits import Editor
from mlviz.prediction.cross_check import cross_check
from mlviz.prediction.next_labels import suggest

BATCH = 50
N_SUGGESTED, N_RANDOM = 200, 500
N_CHECKED, N_FLIPPED = 10_000, 500
SEARCHES = {"game": "games", "audio": "sound", "font": "fonts", "mail": "mail", "image": "graphics", "math": "math"}
ANSWERS_PER_SEARCH = 25


def measure() -> Iterator[Result]:
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        yield Result("Blend on texts", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/blend_texts.py")
        return
    yield from on_questions(Path(samples, "banking77"))
    yield from from_searches(Path(samples, "debian-relations"))


def _at_least(work: str, measured: float, target: float, detail: str = "", form: str = ".1f") -> Result:
    return Result(work, f"{measured:{form}}", f"≥ {target:{form}}", measured >= target, detail)


def on_questions(folder: Path) -> Iterator[Result]:
    data = mlviz.load(folder / "questions.csv")
    split = pd.read_csv(folder / "split.csv", index_col="id")["split"].reindex(data.node_ids).to_numpy()
    train, test, classes = np.flatnonzero(split == "train"), split == "test", data.labels.argmax(axis=1)
    rng = np.random.default_rng(0)

    def accuracy(known: Ints) -> float:
        labels = mlviz.predict(data.revealing(_mask(data, known))).labels
        return 100 * float(np.mean(labels[test].argmax(axis=1) == classes[test]))

    def one_a_class() -> Ints:
        shuffled = rng.permutation(train)
        return shuffled[np.unique(classes[shuffled], return_index=True)[1]]

    yield _at_least("banking77, five a class, accuracy", accuracy(train), 85)
    yield _at_least("banking77, one a class", float(np.mean([accuracy(one_a_class()) for _ in range(3)])), 72)
    yield _at_least("banking77, names alone", accuracy(train[:0]), 62)
    at_random = float(np.mean([accuracy(rng.choice(np.flatnonzero(~test), N_RANDOM, replace=False)) for _ in range(3)]))
    work = f"banking77, {N_SUGGESTED} most useful labels against {N_RANDOM} random ones"
    yield _at_least(work, accuracy(_most_useful(data, ~test)), at_random)
    yield _flips_found(data, rng)


def _mask(data: mlviz.Dataset, nodes: Ints) -> Bools:
    return np.isin(np.arange(data.n_nodes), nodes)


def _most_useful(data: mlviz.Dataset, pool: Bools) -> Ints:
    chosen = np.zeros(0, int)
    while len(chosen) < N_SUGGESTED:
        prediction = mlviz.predict(data.revealing(_mask(data, chosen)))
        chosen = np.append(chosen, suggest(prediction.setup, prediction.scores, BATCH, pool).nodes)
    return chosen


def _flips_found(data: mlviz.Dataset, rng: np.random.Generator) -> Result:
    checked = rng.choice(data.n_nodes, N_CHECKED, replace=False)
    flipped, classes = checked[:N_FLIPPED], data.labels.argmax(axis=1)
    classes[flipped] = (classes[flipped] + rng.integers(1, data.n_labels, N_FLIPPED)) % data.n_labels
    noisy = data.with_labels(np.eye(data.n_labels, dtype=bool)[classes], _mask(data, checked))
    check = cross_check(noisy, mlviz.Blend(), mlviz.Settings())
    found = int(np.isin(check.doubts(N_FLIPPED).index, flipped).sum())
    work = f"banking77, {N_FLIPPED} flipped labels among {N_CHECKED:,}, in the first {N_FLIPPED} doubts"
    return _at_least(work, found, 460, f"{check.n_wrong} estimated to be wrong", ".0f")


def from_searches(folder: Path) -> Iterator[Result]:
    packages = pd.read_csv(folder / "packages.csv", dtype=str, keep_default_na=False)
    data = mlviz.load(folder / "links.csv", attributes=packages[["id", "description"]], directed=True)
    packages = packages.set_index("id", drop=False).reindex(data.node_ids)
    truth = np.column_stack([packages["section"] == section for section in SEARCHES.values()])
    editor = Editor(data)
    for word in SEARCHES:
        editor.mark(
            np.flatnonzero((packages["id"] + " " + packages["description"]).str.lower().str.contains(word)), word, True
        )
    searched = data.with_answers(editor.finished())

    def macro_f1(labels: Bools) -> float:
        return float(f1_score(truth, labels, average="macro"))

    detail = f"the searches alone {macro_f1(searched.labels):.2f}"
    yield _at_least("debian-relations from six searches", macro_f1(mlviz.predict(searched).labels), 0.56, detail, ".2f")
    for label, word in enumerate(SEARCHES):
        for node in mlviz.CandidateList(searched, word).nodes[:ANSWERS_PER_SEARCH]:
            editor.answer(np.array([node]), word, bool(truth[node, label]))
    answered = mlviz.predict(data.with_answers(editor.finished())).labels
    yield _at_least("The same after 150 answers to candidates", macro_f1(answered), 0.65, form=".2f")
