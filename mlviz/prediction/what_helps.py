"""Which of Blend's sources, and which types of link, help: each is left out in turn, among the known nodes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from mlviz.core import progress
from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import Setup
from mlviz.methods.blend.explanation import shown_title
from mlviz.methods.blend.model import HeldOut, hold_out

MOST_TYPES = 8
FEWEST_KNOWN = 20


def what_helps(setup: Setup) -> pd.DataFrame:
    """A row for each source and type of link: the AUPRC that is lost without it, over all labels and for each."""
    data = setup.data
    if data.incomplete:
        raise DataError("The labels are lists. The evidence beside each candidate shows what speaks for it.")
    data = data.with_answers(data.answers.of_labels(np.flatnonzero(~data.is_list)).with_other_classes_refused())
    if data.answers.settled.sum() < FEWEST_KNOWN:
        raise DataError(f"Telling what helps needs at least {FEWEST_KNOWN} known nodes.")
    types = _commonest_types(data)
    rows = []
    with one_blas_thread():
        with progress.part("Leaving out each source", 0, 1 + len(types)):
            whole = hold_out(setup.on(data))
            full = _auprc(whole, whole.signals)
            for title, signals in _without_each_source(whole):
                rows.append([shown_title(title, data), "source", *(full - _auprc(whole, signals))])
        for done, code in enumerate(types, 1):
            assert data.links
            name = data.links.type_names[code]
            with progress.part(f"Leaving out the links of the type {name}", done, 1 + len(types)):
                held_out = hold_out(setup.on(_without_type(data, code)))
                rows.append([name, "type of link", *(full - _auprc(held_out, held_out.signals))])
    table = pd.DataFrame(rows, columns=["left out", "kind", *(f"loss:{name}" for name in data.label_names)])
    table.insert(2, "loss", table.iloc[:, 2:].mean(axis=1))
    return table.sort_values("loss", ascending=False, ignore_index=True)


def _without_each_source(held_out: HeldOut) -> Iterator[tuple[str, Floats]]:
    titles = np.array([source.title for source in held_out.sources for _ in source.trust])
    for title in dict.fromkeys(titles.tolist()):
        yield title, held_out.signals * (titles != title)[:, None, None]


def _auprc(held_out: HeldOut, signals: Floats) -> Floats:
    """For each label, once the stack is fitted to these signals. NaN if no held-out node has it."""
    stack, degrees = held_out.stack(signals), held_out.log_degrees[held_out.nodes]
    logits = stack.final_logits(*stack.own_logits(signals, degrees))
    columns = zip(held_out.labels.T, logits.T, held_out.is_answered.T, strict=True)
    return np.array(
        [average_precision_score(has[rows], each[rows]) if has.any() else np.nan for has, each, rows in columns]
    )


def _commonest_types(data: Dataset) -> list[int]:
    if not data.links or len(np.unique(data.links.type)) < 2:
        return []
    return pd.Series(data.links.type).value_counts().index[:MOST_TYPES].tolist()


def _without_type(data: Dataset, code: int) -> Dataset:
    links = data.links
    assert links
    kept = {name: getattr(links, name)[links.type != code] for name in ("source", "target", "type", "weight")}
    return replace(data, links=replace(links, **kept), adjacency=None, link_labels=None)
