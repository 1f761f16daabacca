"""Settings as a small JSON file that the dashboard and the command line both save and load."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import Setup, Value
from mlviz.core.version import ask_for_upgrade
from mlviz.core.wording import check_text
from mlviz.datasets.builtin import BUILT_IN
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import LABELED
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS
from mlviz.projects.project import Project

FORMAT = "mlviz-settings"
VERSION = 3


@dataclass(frozen=True)
class SavedSettings:
    """What a settings file holds.

    >>> saved = SavedSettings(Settings({"lam": 0.5}), "airlines", "0" * 64, ("an",))
    >>> SavedSettings.from_json(saved.to_json(), "saved.json") == saved
    True
    """

    settings: Settings
    dataset_name: str
    dataset_digest: str
    methods: tuple[str, ...] = ()
    """The names of the methods that were chosen. A file of version 1 has none."""
    fractions: tuple[float, ...] = ()
    """The labeled fractions that were chosen on Compare, if any."""

    @classmethod
    def of(
        cls, data: Dataset, settings: Settings, methods: Iterable[str] = (), fractions: Iterable[float] = ()
    ) -> "SavedSettings":
        return cls(settings, data.name, data.answers_digest + data.links_digest, tuple(methods), tuple(fractions))

    @classmethod
    def of_project(cls, project: Project) -> "SavedSettings":
        """Without what cannot be used here, as on the pages: a setting may be that of a plugin."""
        (method, stored), data, values = project.settings, project.data, dict[str, Value]()
        for name, value in with_scaling(stored, data).items():
            try:
                values |= Settings({name: value}).values
            except DataError as error:
                warnings.warn(f"A setting in the project is ignored: {error}", Notice, stacklevel=2)
        return cls.of(data, Settings(values), [method] if method else [])

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "dataset": {"name": self.dataset_name, "digest": self.dataset_digest},
            "methods": list(self.methods),
            "settings": dict(sorted(self.settings.values.items())),
        } | ({"fractions": list(self.fractions)} if self.fractions else {})

    def to_json(self) -> bytes:
        return json.dumps(self.as_json(), indent=2).encode() + b"\n"

    @classmethod
    def from_json(cls, content: bytes, file_name: str) -> "SavedSettings":
        try:
            saved = json.loads(content)
            check_text([json.dumps(saved, ensure_ascii=False)])
        except (ValueError, RecursionError) as error:
            raise DataError(f"{file_name} is not valid JSON: {error}.") from None
        return cls.of_json(saved, file_name)

    @classmethod
    def of_json(cls, saved: Any, source: str) -> "SavedSettings":
        """The reverse of `as_json`. Errors name `source`."""
        match saved:
            case {"format": "mlviz-settings", "version": int(version)} if version > VERSION:
                raise DataError(ask_for_upgrade(source, version))
            case {
                "format": "mlviz-settings",
                "version": 1 | 2 | 3 as version,
                "dataset": {"name": str(name), "digest": str(digest)},
                "settings": dict(values),
            }:
                methods = saved.get("methods", [])
                if not (isinstance(methods, list) and all(isinstance(each, str) for each in methods)):
                    raise DataError(f'{source}: methods must be a list of names, such as ["scrn"].')
                if not isinstance(fractions := saved.get("fractions", []), list):
                    raise DataError(f"{source}: fractions must be a list of numbers, such as [0.1, 0.2].")
                names = tuple(each.strip().lower() for each in methods)
                if version < 3 and name not in BUILT_IN and _any_has_scaling(names):
                    values = {inputs.SCALING.name: "none", **values}  # the default of those versions
                try:
                    return cls(Settings(values), name, digest, names, tuple(map(LABELED.check, fractions)))
                except DataError as error:
                    raise DataError(f"{source}: {error}") from None
        raise DataError(f"{source} is not an mlviz settings file: it needs format, version, dataset and settings.")

    @classmethod
    def read(cls, path: str | Path) -> "SavedSettings":
        try:
            return cls.from_json(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from None

    def fits(self, data: Dataset) -> bool:
        """Whether `data` gives the same results as what the settings were saved with."""
        return self.dataset_digest in (data.answers_digest + data.links_digest, data.scores_digest, data.digest)

    def mismatch(self, data: Dataset) -> str | None:
        """A warning, if `data` is not what the settings were saved with."""
        if self.fits(data):
            return None
        return f"These settings were saved with other data ({self.dataset_name}), so the results will differ."


def _any_has_scaling(names: tuple[str, ...]) -> bool:
    methods = [METHODS[name] for name in names or METHODS if name in METHODS]
    return any(each.name == inputs.SCALING.name for method in methods for each in method.parameters)


def with_scaling(values: Mapping[str, Value], data: Dataset, scaling: str = "none") -> dict[str, Value]:
    """Add `scaling` where it is left out beside a value whose meaning depends on it.

    Links and projects have no version to tell them apart by. So they name the scaling beside such a value, and one
    that does not is from when `none` was the default.
    """
    names = {name.rpartition(".")[2] for name in values}
    depends = names & {"description"} if data.is_network else names & {"lam", "graph_lam"}
    if depends and inputs.scales_columns(Setup(data, {"description": "attributes"})):
        return {inputs.SCALING.name: scaling, **values}
    return dict(values)
