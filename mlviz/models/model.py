"""The model: it labels new rows and nodes, and stays as it is."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlviz import io
from mlviz.core import limits, progress
from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice, QuestionWarning
from mlviz.core.meaning import Meaning
from mlviz.core.parameters import Value
from mlviz.core.schema import Schema
from mlviz.core.wording import counted, listed
from mlviz.datasets.loading import is_name, load
from mlviz.features import text_model as text_models
from mlviz.features.meaning import model_of, texts_of
from mlviz.io.batches import Batches
from mlviz.io.files import file_name
from mlviz.io.new_rows import NewReader
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.methods.new_nodes import NewNodes
from mlviz.models.arrivals import Arrivals
from mlviz.models.familiarity import Familiarity
from mlviz.models.model_file import Kept, model_bytes, read_model
from mlviz.models.model_prediction import ModelPrediction
from mlviz.models.remarks import Remarks
from mlviz.models.rule import decided
from mlviz.projects.database import decoding
from mlviz.projects.project import is_project

ROUNDS_AMONG_NEW = 3
LEAST_COSINE = 0.98  # between a text's stored vector and today's; processors round a quantized model differently


class Model:
    """A method that has learned. Get one from `mlviz.fit` or `Model.load`.

    A row gets the same scores and labels alone, in any batch, and after saving and loading.
    """

    def __init__(self, kept: Kept, encoder: text_models.TextModel | None = None) -> None:
        self._kept = kept
        self._data = data = kept.setup.data
        self._scorer = running.scorer(kept.method, kept.setup, kept.learned)
        self._arrivals = Arrivals(data, encoder or _encoder_for(data, "The model", None))
        self._familiarity = Familiarity(data)

    def __repr__(self) -> str:
        return f"<Model {self.method.title} on {self._data.name}: {counted(self._data.n_labels, 'label')}>"

    @property
    def method(self) -> Method:
        return self._kept.method

    @property
    def settings(self) -> dict[str, Value]:
        """The value of every parameter that has an effect."""
        return dict(self._kept.setup.values)

    @property
    def label_names(self) -> list[str]:
        return list(self._data.label_names)

    @property
    def schema(self) -> Schema:
        """Each column's role and type, and how it becomes features."""
        return self._data.schema

    @property
    def text_model(self) -> tuple[str, str] | None:
        """The name and revision of the text model that it needs, if any."""
        meaning = self._data.meaning
        return (meaning.model, meaning.revision) if meaning and meaning.vectors is not None else None

    @property
    def quality(self) -> str:
        """The quality to expect, in a sentence."""
        return self._kept.quality

    @property
    def contents(self) -> str:
        """What the file holds of the training data, in a sentence or two."""
        data = self._data
        parts = ["ids", "names" if data.node_names else "", "labels", "links" if data.is_network else ""]
        if data.n_column_features:
            parts.append(f"values in {counted(data.n_column_features, 'feature')}")
        if data.text_columns:
            parts.append(f"full texts in {listed(data.text_columns)}")
        *first, last = filter(None, parts)
        return (
            f"The model holds the {counted(data.n_nodes, self._noun)} that it learned from, with their "
            f"{', '.join(first)} and {last}. Share it only with people who may see those."
        )

    def predict(
        self,
        source: Any = None,
        attributes: Any = None,
        *,
        more_links: Sequence[Any] = (),
        links_among_new: bool = False,
        **options: Any,
    ) -> ModelPrediction:
        """Label new rows or nodes.

        Args:
            source: A file or a frame: of rows, or for a network, of the new nodes' links. Or a `Dataset`.
            attributes: For a network, the new nodes' rows.
            more_links: Further files of links, each named after its links' type.
            links_among_new: Whether new nodes also hear each other. A node's labels then depend on its batch.
            options: How to read the files, as for `mlviz.load`. The model knows the columns' roles and types.

        Raises:
            DataError: If a column is missing or a cell cannot be read.

        Warns:
            Notice: For each of the result's `notes`.
        """
        source = [source, *more_links] if more_links else source
        new, reader = self._arrivals.read(_opened(source), attributes, _read_options(options), links_among_new)
        prediction = self._predicted(new, reader, Remarks(self._noun), links_among_new)
        _warn_of(prediction)
        return prediction

    def predict_batches(self, source: Any, **options: Any) -> Iterator[ModelPrediction]:
        """`predict` for a table of any length, in a file or a pipe. Only one batch of rows is in memory at a time.

        The `notes` of each batch cover all rows so far. A network's links are always one batch.
        """
        if self._data.is_network:
            yield self.predict(source, **options)
            return
        batches, remarks, n_done, share_done = Batches(_opened(source)), Remarks(self._noun), 0, 0.0
        for batch in batches:
            progress.report(f"Labeled {counted(n_done, 'row')}", share_done)
            with progress.listening(None), batch.numbering_lines_as_in_file():
                read_options = _read_options(batches.options | options)
                new, reader = self._arrivals.read(batch.item, None, read_options, False, n_done + 1)
                prediction = self._predicted(new, reader, remarks, links_among_new=False)
            batches.follow(reader.readings["source"])
            n_done += len(new)
            share_done = batch.done
            yield prediction
        _warn_of(prediction)

    def to_bytes(self) -> bytes:
        """The content of its file."""
        return model_bytes(self._kept)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which holds no code. `contents` says what it holds of the training data."""
        io.write_whole(path, self.to_bytes())

    @classmethod
    def load(cls, file: Any, text_model: str | os.PathLike[str] | None = None) -> "Model":
        """Open a saved model.

        Args:
            file: A path or an open binary file.
            text_model: Where its text model is on this machine, if not under the name that it was fitted with.

        Raises:
            DataError: If the file is damaged or from a later release, or its text model is missing.
        """
        name = file_name(file)
        kept = read_model(_content_of(file, name), name)
        encoder = _encoder_for(kept.setup.data, name, text_model)
        with decoding(name):
            model = cls(kept, encoder)
            model._try_out()
        return model

    @property
    def _noun(self) -> str:
        return "node" if self._data.is_network else "row"

    def _try_out(self) -> None:
        """Score one old node as a new one, so that parts which do not fit together fail on loading."""
        data = self._data
        new = NewNodes.within(data, np.arange(1), np.arange(data.n_nodes))
        decided(self._scorer.scores(new), self._kept.setup, self._kept.rules)

    def _predicted(self, new: NewNodes, reader: NewReader, remarks: Remarks, links_among_new: bool) -> ModelPrediction:
        setup = self._kept.setup
        scores = self._scorer.scores(new.to_old())
        for _ in range(ROUNDS_AMONG_NEW if links_among_new else 0):
            new = replace(new, so_far=scores)
            scores = self._scorer.scores(new)
        decision = decided(scores, setup, self._kept.rules)
        familiarity: Floats = self._familiarity.of(new)
        remarks.add(reader, familiarity)
        remarks.difference = remarks.difference or self._familiarity.warning(new)
        new.data.questions.extend(reader.questions)
        return ModelPrediction(
            self.method,
            setup.on(new.data),
            decision.labels,
            decision.scores,
            decision.reached,
            familiarity,
            remarks.sentences,
            new,
            self._scorer,
        )


def _read_options(options: dict[str, Any]) -> io.ReadOptions:
    if unknown := set(options) - set(io.OPTIONS):
        raise DataError(f"There is no reading option called {min(unknown)!r}.")
    return io.ReadOptions(**options)


def _opened(source: Any) -> Any:
    """A project or a named dataset stands for its nodes."""
    is_dataset = is_project(source) or (is_name(source) and not Path(source).is_file())
    return load(source) if is_dataset else source


def _warn_of(prediction: ModelPrediction) -> None:
    """The warnings point at the line that called the model."""
    for note in prediction.notes:
        warnings.warn(note, Notice, stacklevel=3)
    for question in prediction.data.questions:
        warnings.warn(str(question), QuestionWarning, stacklevel=3)


def _content_of(file: Any, name: str) -> bytes:
    try:
        if hasattr(file, "read"):
            return file.read()
        path = Path(file).expanduser()
        limits.check("bytes", path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from None


def _encoder_for(data: Dataset, name: str, chosen: str | os.PathLike[str] | None) -> text_models.TextModel | None:
    """The text model that gave the data its vectors. With another or none, the scores would differ."""
    meaning = data.meaning
    if not meaning or meaning.vectors is None:
        return None
    needs = f"{name} needs the text model {meaning.model}"
    try:
        encoder = _named(meaning, os.fspath(chosen)) if chosen else model_of(meaning)
    except DataError as error:
        advice = "Connect once so that it can be fetched, or give its name or folder as the text model."
        raise DataError(f"{needs}, since words alone would give other scores. {error} {advice}") from None
    node = int(meaning.vectors.any(axis=1).argmax())
    (today,), stored = encoder.encode([texts_of(data)[node]]), meaning.vectors[node]
    if today.shape != stored.shape or (stored.any() and today @ stored < LEAST_COSINE):
        raise DataError(f"{needs}, and {encoder.name} gives other vectors than those that it learned from.")
    return encoder


def _named(meaning: Meaning, name: str) -> text_models.TextModel:
    return text_models.text_model(name, meaning.revision if name == meaning.model else "")
