"""Settings as a small JSON file that the dashboard and the command line both save and load."""

import json
from dataclasses import dataclass
from pathlib import Path

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.evaluation.settings import Settings

FORMAT = "mlviz-settings"
VERSION = 1


@dataclass(frozen=True)
class SavedSettings:
    settings: Settings
    dataset_name: str
    dataset_digest: str

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> "SavedSettings":
        return cls(settings, data.name, data.scores_digest)

    def to_json(self) -> bytes:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "dataset": {"name": self.dataset_name, "digest": self.dataset_digest},
            "settings": dict(sorted(self.settings.values.items())),
        }
        return json.dumps(content, indent=2).encode() + b"\n"

    @classmethod
    def from_json(cls, content: bytes, file_name: str) -> "SavedSettings":
        try:
            saved = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise DataError(f"{file_name} is not valid JSON: {error}.") from None
        match saved:
            case {"format": "mlviz-settings", "version": int(version)} if version > VERSION:
                raise DataError(f"{file_name} has format version {version}. Upgrade mlviz to open it.")
            case {
                "format": "mlviz-settings",
                "version": 1,
                "dataset": {"name": str(name), "digest": str(digest)},
                "settings": dict(values),
            }:
                try:
                    return cls(Settings(values), name, digest)
                except DataError as error:
                    raise DataError(f"{file_name}: {error}") from None
        raise DataError(f"{file_name} is not an mlviz settings file: it needs format, version, dataset and settings.")

    @classmethod
    def read(cls, path: str | Path) -> "SavedSettings":
        try:
            return cls.from_json(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from None

    def fits(self, data: Dataset) -> bool:
        """Whether `data` gives the same results as what the settings were saved with."""
        return self.dataset_digest in (data.scores_digest, data.digest)

    def mismatch(self, data: Dataset) -> str | None:
        """A warning, if `data` is not what the settings were saved with."""
        if self.fits(data):
            return None
        return f"These settings were saved with other data ({self.dataset_name}), so the results will differ."
