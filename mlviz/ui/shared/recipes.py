"""The Python and the command that reproduce a result from the dashboard."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mlviz.core.parameters import Value
from mlviz.core.wording import as_flags
from mlviz.evaluation.settings import OWN_FLAGS, Settings
from mlviz.methods.registry import PLUGIN_FILES
from mlviz.tuning.study import Study
from mlviz.tuning.sweeps import Sweep


@dataclass(frozen=True)
class Origin:
    """The arguments of `mlviz.load` that gave a dataset."""

    source: str
    keywords: Mapping[str, Any] = field(default_factory=dict)

    @property
    def reading(self) -> dict[str, Any]:
        """As a project records it."""
        return {"source": self.source, **self.keywords}

    @property
    def python(self) -> str:
        arguments = [repr(self.source), *(f"{name}={value!r}" for name, value in self.keywords.items())]
        return f"import mlviz\n\ndata = mlviz.load({', '.join(arguments)})"

    @property
    def words(self) -> list[str]:
        return [self.source, *as_flags(self.keywords)]


@dataclass(frozen=True)
class Recipe:
    python: str
    command: str


def evaluation_recipe(
    origin: Origin, methods: Sequence[str], runs: Sequence[Settings], scores: Sequence[str] = (), split: str = ""
) -> Recipe:
    """Evaluate the methods and the files of `scores` under each of `runs`, on random folds or on a named `split`."""
    own = f", split={split!r}" if split else ""
    calls = [f"results += mlviz.evaluate(data, {[*methods, *scores]!r}, {dict(run.values)!r}{own})" for run in runs]
    python = [_opening(origin, methods), "results = []", *calls, "print(mlviz.results_table(results).to_string())"]
    words = [*(f"--scores={file}" for file in scores), *([f"--split={split}"] if split else [])]
    commands = (_command("evaluate", origin, methods, run, words) for run in runs)
    return Recipe("\n".join(python), "\n".join(commands))


def sweep_recipe(origin: Origin, sweep: Sweep) -> Recipe:
    axes = {name: list(values) for name, values in sweep.axes.items()}
    method = sweep.method.name
    call = f"grid = mlviz.sweep(data, {method!r}, {axes!r}, {dict(sweep.settings.values)!r})\nprint(grid.to_string())"
    words = [word for name, values in axes.items() for word in ("--vary", f"{name}={_listed(values)}")]
    return Recipe(f"{_opening(origin, [method])}\n{call}", _command("sweep", origin, [method], sweep.settings, words))


def tuning_recipe(origin: Origin, study: Study, n_trials: int) -> Recipe:
    """The same trials, and the same verdict."""
    method = study.method.name
    keywords: dict[str, Any] = {"metric": study.metric.name, "trials": n_trials}
    words = as_flags(keywords | {"fixed": tuple(sorted(study.fixed))})
    keywords |= {"settings": dict(study.settings.values), "fixed": sorted(study.fixed)}
    arguments = ", ".join(f"{name}={value!r}" for name, value in keywords.items() if value)
    call = f"tuned = mlviz.tune(data, {method!r}, {arguments})\nprint(tuned.choice, tuned.verdict)"
    return Recipe(f"{_opening(origin, [method])}\n{call}", _command("tune", origin, [method], study.settings, words))


def prediction_recipe(origin: Origin, method: str, settings: Settings) -> Recipe:
    call = f"prediction = mlviz.predict(data, {method!r}, {dict(settings.values)!r})\nprint(prediction.table())"
    return Recipe(f"{_opening(origin, [method])}\n{call}", _command("predict", origin, [method], settings))


def _plugins(methods: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(PLUGIN_FILES[name].name for name in methods if name in PLUGIN_FILES))


def _opening(origin: Origin, methods: Sequence[str]) -> str:
    return "\n".join([origin.python, *(f"mlviz.register({file!r})" for file in _plugins(methods))])


def _command(verb: str, origin: Origin, methods: Sequence[str], settings: Settings, extra: Iterable[str] = ()) -> str:
    words = ["mlviz", verb, *origin.words, *(f"--plugin={file}" for file in _plugins(methods))]
    words += ["--method", ",".join(methods), *extra]
    for name, value in settings.values.items():
        words += [f"--{name}", str(value)] if name in OWN_FLAGS else ["--set", f"{name}={value}"]
    return shlex.join(words)


def _listed(values: Iterable[Value]) -> str:
    return ",".join(map(str, values))
