"""A teacher's own lesson: a view of the Playground or the Sandbox with some text, and its spelling in a link."""

import json
import zlib
from base64 import b32decode, b32encode
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from mlviz.core.arrays import Ints, digest
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Parameter, Value
from mlviz.datasets.pictured import pictured_whole
from mlviz.datasets.sketch import Sketch
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.playback import single_trial, trial_with_known
from mlviz.evaluation.settings import Settings, parameters_of
from mlviz.evaluation.splits import FOLDS, LABELED
from mlviz.figures.run import Run, run_scene
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.exhibit import Exhibit, Score
from mlviz.ui.learn.lesson import Control, Lesson, Solution
from mlviz.ui.sandbox.drawing import PALETTE, sketch_subgraph, suited_to_sketches
from mlviz.ui.shared.drawn_nodes import SIZES, STRATEGIES, WHOLE, Sample, sampled
from mlviz.ui.shared.state import shared_dataset
from mlviz.ui.shared.text import Html, tag

KEY = "own"
"""The name of the lesson in an address, and of its picture."""
MOST_CONTROLS = 2
MOST_CHOICES = 4
MOST_DRAWN_METHODS = 2
LONGEST = {"title": 80, "text": 1200, "question": 300, "explanation": 600}
LONGEST_CHOICE = 100
MOST_BYTES = 30_000  # of a description, once unpacked
MOST_STATES = 36
SHOW_ANSWER = "Show the answer"
DAMAGED = "The lesson in this link is damaged, perhaps cut short. Ask for the whole link."
_MARK = "l"


@dataclass(frozen=True)
class Subject:
    """The view that a lesson is made of: named data or a sketch, the drawn methods and their settings."""

    methods: tuple[str, ...]
    settings: dict[str, Value]
    data_name: str = ""
    sketch: str = ""
    sample: Sample = field(default_factory=lambda: Sample(WHOLE))
    private_data: Dataset | None = None
    """A project's, which no link carries."""

    @cached_property
    def data(self) -> Dataset:
        if self.sketch:
            return Sketch.parse(self.sketch).dataset()
        return self.private_data or shared_dataset(self.data_name)

    def parameters(self) -> dict[str, Parameter[Any]]:
        """Those that could be the lesson's controls, each with its present value as its default."""
        methods = find_methods(self.methods)
        setup = Settings(self.settings).setup(self.data, methods[0])
        declared = [each for method in methods for each in parameters_of(method)]
        fixed = {FOLDS.name, LABELED.name} if self.sketch else {FOLDS.name}
        offered = {}
        for parameter in setup.effective(declared):
            if self.sketch:
                parameter = suited_to_sketches(parameter)
            options = tuple(parameter.options(setup))
            if parameter.name not in fixed and len(options) > 1:
                field_name = "choices" if parameter.choices else "stops"
                changes: dict[str, Any] = {"default": setup[parameter], field_name: options}
                offered[parameter.name] = replace(parameter, **changes)
        return offered

    def exhibit(self, moved: dict[str, Value]) -> Exhibit:
        settings = Settings(self.settings).updated(moved)
        methods = find_methods(self.methods)
        if self.sketch:
            shown = Sketch.parse(self.sketch).shown
            trials = [trial_with_known(self.data, method, shown, settings) for method in methods]
            subgraph = sketch_subgraph(self.data)
        else:
            trials = [single_trial(self.data, method, settings) for method in methods]
            subgraph = self._subgraph(settings)
        runs = [_finished(trial, subgraph.nodes) for trial in trials]
        scene = run_scene(runs, subgraph, PALETTE if self.sketch else None)
        metrics = list(metrics_of(self.data, live=True))[:1] if not self.sketch else ["micro_f1"]
        score = Score(runs, metrics) if len(trials[0].split.test) else None
        return Exhibit(scene, 520, score, trials=trials, remark=self.data.credit or "")

    def _subgraph(self, settings: Settings) -> Subgraph:
        setup = settings.setup(self.data)
        if self.sample.strategy == WHOLE:
            return _whole(self.data, inputs.graph(setup))
        n_anchors = self.data.n_nodes if self.sample.center is not None else self.data.n_labels
        has_nodes = all(0 <= node < self.data.n_nodes for node in self.sample.expanded)
        if not (has_nodes and 0 <= (self.sample.anchor or 0) < n_anchors and 0 < self.sample.size <= max(SIZES)):
            raise DataError(f"The lesson draws a sample that {self.data.name} does not have.")
        return sampled(setup, self.sample)


_whole = cached(pictured_whole)


@cached
def _finished(trial: Trial, nodes: Ints) -> Run:
    return Run(trial, nodes).finish()


@dataclass(frozen=True)
class OwnLesson:
    """All its texts are shown as they are typed."""

    subject: Subject
    title: str
    text: str
    question: str
    controls: tuple[str, ...]
    choices: tuple[str, ...] = ()
    right: int | None = None
    explanation: str = ""

    def lesson(self) -> Lesson:
        """Or a `DataError` that says what the description lacks."""
        self._check()
        offered = self.subject.parameters()
        if missing := [name for name in self.controls if name not in offered]:
            raise DataError(f"The lesson's control {missing[0]!r} has no effect on its methods.")
        parameters = [offered[name] for name in self.controls]

        def show(*values: Value) -> Exhibit:
            pairs = zip(parameters, values, strict=True)
            return self.subject.exhibit({each.name: value for each, value in pairs if value != each.default})

        return Lesson(
            key=KEY,
            title=self.title,
            text=_typed(self.text),
            controls=tuple(Control(parameter, "control") for parameter in parameters),
            show=show,
            question=self.question,
            choices=self.choices or ((SHOW_ANSWER,) if self.explanation else ()),
            answer=lambda *_values: Solution(self.right, _typed(self.explanation)),
            most_states=MOST_STATES,
            stored_as=f"{KEY} {digest(self.title, self.question)[:12]}",
        )

    def _check(self) -> None:
        if not (self.title.strip() and self.question.strip()):
            raise DataError("A lesson needs a title and a question.")
        if not 1 <= len(set(self.controls)) == len(self.controls) <= MOST_CONTROLS:
            raise DataError("A lesson needs one or two controls.")
        for name, longest in LONGEST.items():
            if len(getattr(self, name)) > longest:
                raise DataError(f"A lesson's {name} can have at most {longest:,} characters.")
        if len(self.choices) > MOST_CHOICES or any(len(choice) > LONGEST_CHOICE for choice in self.choices):
            raise DataError(f"A lesson can have {MOST_CHOICES} choices, of at most {LONGEST_CHOICE} characters each.")
        if len(set(self.choices)) < len(self.choices) or self.right not in (None, *range(len(self.choices))):
            raise DataError("A lesson's choices must differ, and the right one must be among them.")

    def __str__(self) -> str:
        """Only letters and digits, at which no chat program ends a link. The compression brings a checksum."""
        if self.subject.private_data:
            raise DataError("A link cannot carry a project's data.")
        fields = asdict(self)
        del fields["subject"]["private_data"]
        content = zlib.compress(json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode(), 9)
        return _MARK + b32encode(content).decode().rstrip("=").lower()

    @classmethod
    def parse(cls, text: str) -> "OwnLesson":
        """Read what `str` gives."""
        code = text.removeprefix(_MARK)
        unpacker = zlib.decompressobj()
        try:
            content = unpacker.decompress(b32decode(code + "=" * (-len(code) % 8), casefold=True), MOST_BYTES)
            if not unpacker.eof:
                raise DataError(DAMAGED)
            return _of_fields(json.loads(content))
        except (ValueError, TypeError, KeyError, AttributeError, zlib.error):
            raise DataError(DAMAGED) from None


def _of_fields(fields: dict[str, Any]) -> OwnLesson:
    view = fields["subject"]
    drawn = view["sample"]
    anchor = None if drawn["anchor"] is None else int(drawn["anchor"])
    strategy = STRATEGIES[STRATEGIES.index(drawn["strategy"])]
    sample = Sample(strategy, int(drawn["size"]), int(drawn["seed"]), anchor, tuple(map(int, drawn["expanded"])))
    methods = tuple(map(str, view["methods"][:MOST_DRAWN_METHODS]))
    return OwnLesson(
        Subject(methods, dict(view["settings"]), str(view["data_name"]), str(view["sketch"]), sample),
        controls=tuple(map(str, fields["controls"])),
        choices=tuple(map(str, fields["choices"])),
        right=None if fields["right"] is None else int(fields["right"]),
        **{name: str(fields[name]) for name in LONGEST},
    )


def _typed(text: str) -> Html:
    return tag("p", text, class_="typed") if text else Html()
