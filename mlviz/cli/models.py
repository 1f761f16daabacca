"""The commands that make a model, and label new rows with one."""

import codecs
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Annotated, Any

import pandas as pd
import typer

from mlviz import io
from mlviz.cli.terminal import choices_as_flags, print_json, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, QuestionWarning
from mlviz.evaluation.settings import Settings
from mlviz.io.exports.saving import writing_whole
from mlviz.methods.registry import METHODS
from mlviz.models import fitting
from mlviz.models.model import Model
from mlviz.models.model_prediction import ModelPrediction
from mlviz.prediction.predict import DEFAULT_METHOD

STANDARD_INPUT = "-"
_ABLE = ", ".join(name for name, method in METHODS.items() if method.scores_new_nodes)


def fit(
    data: Dataset,
    settings: Settings,
    out: Annotated[Path, typer.Option("--out", "--output", "-o", help="The file to write, such as tickets.model.")],
    method: Annotated[str, typer.Option(help=f"One of {_ABLE}.")] = DEFAULT_METHOD,
    check: Annotated[bool, typer.Option(help="Whether to cross-validate the quality to expect.")] = True,
) -> None:
    with progress_bar():
        model = fitting.fit(data, method, settings, check=check)
        model.save(out)
    say(f"Wrote {out}. {model.quality}\n{model.contents}")


def predict_by_model(
    file: Path, reading: dict[str, Any], out: Path | None, links_among_new: bool, as_json: bool
) -> None:
    """`mlviz predict --model`. `reading` has the flags that name the data and say how to read it."""
    if out and out.suffix.lower() != ".csv":
        raise DataError(f"A model's predictions are written as CSV, so name a .csv file, not {out}.")
    if unused := reading.keys() & {"labels", "label_names"}:
        raise DataError(f"A model has its labels already, so it takes no --{min(unused).replace('_', '-')}.")
    with progress_bar(), warnings.catch_warnings():
        warnings.simplefilter("ignore", QuestionWarning)
        model = Model.load(file, reading.pop("text_model", None))
        tables = _tables(_predictions(model, reading, links_among_new))
        if as_json:
            tables = iter(whole := list(tables))
        if out or not as_json:
            with writing_whole(out) if out else nullcontext(sys.stdout.buffer) as stream:
                _write_csv(tables, stream, is_for_excel=bool(out))
    if as_json:
        print_json({"model": file.name, "method": model.method.name, "rows": pd.concat(whole).to_dict("records")})
    say(model.quality)


def _predictions(model: Model, reading: dict[str, Any], links_among_new: bool) -> Iterator[ModelPrediction]:
    source = reading.pop("source", None)
    is_piped = source is None and "attributes" not in reading and not sys.stdin.isatty()
    if source == STANDARD_INPUT or is_piped:
        source = sys.stdin.buffer
    if source is None and "attributes" not in reading:
        raise DataError("Name the file of new rows, or - to read them from a pipe.")
    if links_among_new or reading.keys() & {"attributes", "more_links"}:
        return iter([model.predict(source, links_among_new=links_among_new, **reading)])
    return model.predict_batches(source, **reading)


def _tables(predictions: Iterable[ModelPrediction]) -> Iterator[pd.DataFrame]:
    asked = set()
    for prediction in predictions:
        for question in prediction.data.questions:
            if (choices := choices_as_flags(question)) not in asked:
                say(f"Question: {question.text}\n{choices}")
                asked.add(choices)
        yield prediction.table()


def _write_csv(tables: Iterable[pd.DataFrame], stream: IO[bytes], is_for_excel: bool) -> None:
    for number, table in enumerate(tables):
        content = io.table_csv(table, with_header=number == 0)
        # The mark that Excel needs at the start of a file would only trip the next program in a pipe.
        stream.write(content if is_for_excel and number == 0 else content.removeprefix(codecs.BOM_UTF8))
        stream.flush()
