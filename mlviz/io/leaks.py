"""Finding features that give a label away, which would make every method look better than it is."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.columns import cell_texts
from mlviz.io.parts import Features, LabelPart, Parts
from mlviz.io.reading import listing
from mlviz.io.tables.cells import positions

MOST_NODES = 5000
"""Known nodes that are compared, spread evenly over all."""
AGREEMENT = 0.9
"""Less than all, since the labels may have been corrected after the column was written."""
CHANCE = 0.01
SMALLEST_SHARE = 0.05
"""Of the known nodes, which the labels that a column gives away must cover. Rare words match rare labels."""
_LIST_MARKS = re.compile(r"""\s*[][,;|'"]+\s*""")


def without_leaks(features: Features | None, parts: Parts, labels: LabelPart) -> Features | None:
    """Leave out the columns that repeat the labels by name, and ask about those that only agree with them."""
    nodes = np.flatnonzero(labels.known)
    nodes = nodes[:: len(nodes) // MOST_NODES + 1]
    answers = labels.values[nodes]
    if not answers.any():
        return features
    _drop_listed_labels(parts, labels, nodes)
    if features is None:
        return None
    reading, values = features.reading, features.values[nodes].tocsc()
    values.eliminate_zeros()
    columns, headings = list(dict.fromkeys(features.columns)), parts.label_headings(reading)
    kept = set(reading.pick("keep_columns", columns))
    if kept.issuperset(columns):
        return features
    same = [c for c in columns if c in headings and c not in kept]
    named = [c for c in _named_like_labels(features, values, labels.names, answers) if c not in {*kept, *same}]
    gone = {*same, *named}
    agreeing = _agreeing(features, values, answers, kept | gone)
    reading.count(len(same), "label column", f"not used as a feature: {listing(same)}")
    if named:
        choices = {"Leave out": {"ignore_columns": named}, "Use as features": {"keep_columns": named}}
        reading.ask(f"the labels are repeated in {listing(named)}, which is left out of the features.", choices)
    if agreeing:
        given_away = dict.fromkeys(labels.names[label] for found in agreeing.values() for label in found)
        choices = {"Use as features": {"keep_columns": list(agreeing)}, "Leave out": {"ignore_columns": list(agreeing)}}
        cause = f"{listing(given_away)} can be read straight off the features in {listing(agreeing)}."
        reading.ask(f"{cause} They are kept. If they were made from the labels, scores will be too high.", choices)
    if not gone:
        return features
    reading.assign("ignored", *gone)
    stay = [place for place, column in enumerate(features.columns) if column not in gone]
    names, sources = [features.names[place] for place in stay], [features.columns[place] for place in stay]
    return replace(features, names=names, columns=sources, values=features.values[:, stay]) if stay else None


def _named_like_labels(features: Features, values: Sparse, label_names: list[str], answers: Bools) -> list[str]:
    """Columns whose values, as in `subject=art`, or whose own names are the labels that the nodes have."""
    place = {name.casefold(): label for label, name in enumerate(label_names)}
    right, wrong = defaultdict[str, int](int), defaultdict[str, int](int)
    for feature, (column, name) in enumerate(zip(features.columns, features.names, strict=True)):
        words = [name.casefold()] if name == column else _words(name.removeprefix(f"{column}="))
        meant = [place.get(word) for word in words]
        if name == column and (meant == [None] or name.isdecimal()):
            continue
        rows = values.indices[values.indptr[feature] : values.indptr[feature + 1]]
        hits = int(answers[rows][:, meant].all(axis=1).sum()) if meant and None not in meant else 0
        missed = int(answers[:, meant[0]].sum()) - hits if name == column else 0
        right[column] += hits
        wrong[column] += len(rows) - hits + missed
    return [column for column, hits in right.items() if hits and hits >= AGREEMENT * (hits + wrong[column])]


def _words(cell: str) -> list[str]:
    return list(filter(None, _LIST_MARKS.split(cell.casefold())))


def _agreeing(features: Features, values: Sparse, answers: Bools, settled: set[str]) -> dict[str, list[int]]:
    """For each column, the labels that nodes have when, and only when, it has one value, past what chance gives."""
    n_nodes, sizes = len(answers), answers.sum(axis=0)
    indicators, owners = _indicators(values)
    both = (indicators.T @ sparse.csr_array(answers, dtype=np.int32)).tocoo()
    size = sizes[both.col]
    errors = np.diff(indicators.indptr)[both.row] + size - 2 * both.data
    close = np.flatnonzero((errors <= (1 - AGREEMENT) * np.minimum(size, n_nodes - size)) & (size < n_nodes))
    surprise = _log_choose(n_nodes, size[close]) - _log_choose(n_nodes, errors[close])
    found: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for pair, evidence in zip(close, surprise, strict=True):
        if (column := features.columns[owners[both.row[pair]]]) not in settled:
            found[column][both.col[pair]] = evidence
    needed = np.log(max(indicators.shape[1], 1) * len(sizes) / CHANCE)
    # Several columns that each copy one label are evidence together.
    best = {label: evidence for each in found.values() for label, evidence in each.items()}
    copies_all = len(best) == np.count_nonzero(sizes) and sum(best.values()) > needed
    return {
        column: list(each)
        for column, each in found.items()
        if copies_all or (sum(each.values()) > needed and sizes[list(each)].sum() >= SMALLEST_SHARE * n_nodes)
    }


def _indicators(values: Sparse) -> tuple[Sparse, Ints]:
    """A 0/1 column for each value that a feature has, with the feature that it belongs to."""
    entries, n_nodes = values.tocoo(), values.shape[0]
    # Zero is a value too, wherever listing it costs little.
    dense = np.flatnonzero(np.diff(values.indptr) >= n_nodes / 4)
    zero_rows, zero_columns = np.nonzero(values[:, dense].toarray() == 0)
    rows, owners = np.append(entries.row, zero_rows), np.append(entries.col, dense[zero_columns]).astype(np.int64)
    value_codes, distinct = pd.factorize(np.append(entries.data, np.zeros(len(zero_rows))))
    codes, keys = pd.factorize(owners * len(distinct) + value_codes)
    matrix = sparse.csc_array((np.ones(len(rows), np.int32), (rows, codes)), (n_nodes, len(keys)))
    return matrix, keys // max(len(distinct), 1)


def _log_choose(n: int, k: Ints) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _drop_listed_labels(parts: Parts, labels: LabelPart, nodes: Ints) -> None:
    """A column with too many lists of labels to be a category would pass for free text."""
    nodes = nodes[:: len(nodes) // 200 + 1]
    names = np.array([name.casefold() for name in labels.names])
    for table in parts.rows:
        reading, places = table.reading, positions(labels.ids.take(nodes), table.ids)
        for column in [c for c in table.cells if reading.roles.get(c) == "text" and not reading.given("text_columns")]:
            cells = zip(nodes[places >= 0], cell_texts(table.cells[column].iloc[places[places >= 0]]), strict=True)
            repeats = [set(_words(cell)) <= set(names[labels.values[node]]) for node, cell in cells if cell]
            if repeats and np.mean(repeats) >= AGREEMENT:
                reading.assign("ignored", column)
                reading.note(f"the column {column!r} repeats the labels, and is not used as text.")
