"""The figures that the two papers print, and the settings under which they are rerun.

Wang and Sukthankar, "Multi-label relational neighbor classification using social context features",
KDD 2013, Tables 4 to 7. Xiang, Chen and Qiao, "Sparse representation: extract adaptive neighborhood for
multilabel classification", 2010, Tables 2 to 5.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mlviz.core.parameters import Value

SCRN_PAPER: dict[str, Value] = {"decision": "true-count", "max_iter": 20, "wvrn.beta": 1, "n_clusters": 1000}
AN_PAPER: dict[str, Value] = {"decision": "threshold", "threshold": 0.5, "lam": 1, "scaling": "none", "k": 10}


@dataclass(frozen=True)
class Row:
    method: str
    published: Mapping[str, tuple[float, ...]]
    """For each metric, one figure per column."""
    settings: Mapping[str, Value] = field(default_factory=dict)
    remark: str = ""


@dataclass(frozen=True)
class PaperTable:
    title: str
    dataset: str
    settings: Mapping[str, Value]
    column_parameter: str
    columns: tuple[Value, ...]
    metrics: tuple[str, ...]
    rows: tuple[Row, ...]
    remark: str = ""


def _f1(method: str, micro: str, macro: str) -> Row:
    """A row of the SCRN paper, which prints percentages."""
    micro_f1, macro_f1 = (tuple(round(float(text) / 100, 4) for text in row.split()) for row in (micro, macro))
    return Row(method, {"micro_f1": micro_f1, "macro_f1": macro_f1})


def _scrn_table(number: int, dataset: str, percents: tuple[int, ...], *rows: Row, **settings: Value) -> PaperTable:
    scrn, wvrn = rows[:2]
    as_their_programs = (
        Row("scrn", scrn.published, {"unreached": "none"}, "unreached: none"),
        Row("wvrn", wvrn.published, {"unreached": "first"}, "unreached: first"),
    )
    source = "a rebuild of the paper's recipe" if dataset == "dblp" else "another extract, and compares in trend only"
    return PaperTable(
        f"SCRN paper, Table {number}: {dataset}",
        dataset,
        SCRN_PAPER | settings,
        "labeled",
        tuple(percent / 100 for percent in percents),
        ("micro_f1", "macro_f1", "hamming_loss"),
        (*rows, *as_their_programs),
        f"The data is {source}. The paper plots Hamming loss but prints no figures for it.",
    )


def _an_table(number: int, dataset: str, an: str, mlknn: str, iblr: str, remark: str = "") -> PaperTable:
    metrics = "hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision"
    rows = (
        Row(method, {metric: (float(text),) for metric, text in zip(metrics, figures.split(), strict=True)})
        for method, figures in (("an", an), ("mlknn", mlknn), ("iblr", iblr))
    )
    title = f"AN paper, Table {number}: {dataset}"
    return PaperTable(title, dataset, AN_PAPER, "labeled", (1.0,), metrics, tuple(rows), remark)


# fmt: off
TABLES = {
    "scrn-4": PaperTable(
        "SCRN paper, Table 4: link similarity on dblp", "dblp", SCRN_PAPER | {"labeled": 0.1},
        "link_similarity", ("degree", "cosine", "pearson"), ("micro_f1", "macro_f1", "hamming_loss"),
        (_f1("scrn", "56.51 42.96 54.39", "49.35 36.99 47.33"),),
    ),
    "scrn-5": _scrn_table(
        5, "dblp", (5, 10, 15, 20, 25, 30),
        _f1("scrn",        "51.06 56.51 60.31 62.80 65.03 66.58", "44.35 49.35 53.65 56.38 58.62 59.54"),
        _f1("wvrn",        "47.59 52.78 56.67 59.45 61.51 63.24", "41.85 46.61 51.05 53.88 55.83 57.08"),
        _f1("edgecluster", "38.41 43.65 47.53 50.29 52.50 54.00", "33.83 40.26 43.47 46.12 47.36 49.29"),
        _f1("prior",       "32.22 33.06 32.43 33.45 33.23 33.50", "15.31 15.76 15.42 16.06 16.13 16.48"),
        _f1("random",      "20.32 20.65 20.59 20.06 19.84 20.40", "18.66 18.97 18.97 18.42 18.20 18.69"),
    ),
    "scrn-6": _scrn_table(
        6, "imdb", (1, 3, 5, 10, 15, 20),
        _f1("scrn",        "45.62 58.58 63.65 68.90 71.01 71.98", "18.46 27.19 33.22 39.40 42.67 43.31"),
        _f1("wvrn",        "44.72 56.98 62.44 67.05 70.76 71.78", "18.53 27.41 33.02 39.08 42.10 43.28"),
        _f1("edgecluster", "40.08 52.17 57.31 62.03 64.50 65.27", "17.64 24.24 29.66 34.17 36.61 37.50"),
        _f1("prior",       "39.67 39.48 39.37 39.27 39.28 39.20", " 5.58  5.57  5.49  5.43  5.40  5.34"),
        _f1("random",      " 7.58  7.23  7.77  7.43  7.38  7.75", " 6.22  6.04  6.40  6.21  6.24  6.31"),
        n_clusters=10_000,
    ),
    "scrn-7": _scrn_table(
        7, "youtube", (1, 3, 5, 7, 9),
        _f1("scrn",        "35.67 40.69 43.15 43.76 43.93", "15.20 21.43 23.93 25.84 26.00"),
        _f1("wvrn",        "33.18 40.08 42.57 43.40 43.87", "14.80 23.53 24.26 26.54 27.57"),
        _f1("edgecluster", "35.44 40.92 41.76 43.20 44.09", "21.64 25.46 26.73 30.08 30.65"),
        _f1("prior",       "34.32 37.21 37.24 37.83 37.54", "10.58 11.10 10.78 11.04 11.10"),
        _f1("random",      " 9.77  9.91  9.05  9.52  9.66", " 9.07  9.08  8.24  8.65  8.78"),
    ),
    "an-2": _an_table(
        2, "genbase",
        an=   ".0020 .0056  0.3518 .0058 .9920",
        mlknn=".0050 .0090  0.5610 .0060 .9890",
        iblr= ".0020 .0070  0.4220 .0040 .9900",
    ),
    "an-3": _an_table(
        3, "medical",
        an=   ".0165 .1381  1.7177 .0253 .8876",
        mlknn=".0171 .2643  0.7237 .0425 .7957",
        iblr= ".0223 .3844  4.7960 .0833 .7045",
        remark="The published ML-KNN coverage looks like a misprint.",
    ),
    "an-4": _an_table(
        4, "enron",
        an=   ".0540 .3005 12.8532 .0891 .6598",
        mlknn=".0520 .3040 13.2055 .0938 .6232",
        iblr= ".0572 .3834 14.9551 .1124 .6020",
    ),
    "an-5": _an_table(
        5, "bibtex",
        an=   ".0137 .4064 26.6282 .0896 .5378",
        mlknn=".0140 .5853 56.2179 .2173 .3449",
        iblr= ".0189 .6294 48.7797 .1961 .3349",
    ),
}
# fmt: on
