"""Fetching files into the user's cache, or into the folder that `MLVIZ_DATA` names."""

import os
from dataclasses import dataclass
from pathlib import Path

from mlviz.core import progress
from mlviz.core.errors import DataError


@dataclass(frozen=True)
class RemoteFile:
    path: str
    """Where it is kept, below the data folder."""
    size: int
    sha256: str
    url: str


def data_folder() -> Path:
    import pooch

    return Path(os.environ.get("MLVIZ_DATA") or pooch.os_cache("mlviz")).expanduser().absolute()


def is_present(file: RemoteFile) -> bool:
    return (data_folder() / file.path).is_file()


@dataclass
class _Meter:
    """What pooch expects of a progress bar."""

    file: RemoteFile
    total: int = 0
    received: int = 0

    def update(self, n_bytes: int) -> None:
        self.received += n_bytes
        progress.report(f"Downloading {self.file.path}", min(self.received / self.file.size, 1))

    def reset(self) -> None:
        """Called when the download is complete."""
        self.received = self.file.size

    def close(self) -> None:
        """There is nothing to release."""


def fetch(files: list[RemoteFile]) -> list[Path]:
    """The files' paths. One that is missing or damaged is downloaded, and kept only if its hash is right."""
    import pooch

    folder = data_folder()
    for position, file in enumerate(files):
        target = folder / file.path
        downloader = pooch.HTTPDownloader(progressbar=_Meter(file), chunk_size=1 << 16, timeout=20)
        try:
            pooch.retrieve(file.url, f"sha256:{file.sha256}", target.name, target.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            wanted = [file, *(later for later in files[position + 1 :] if not is_present(later))]
            steps = "".join(f"\n  {each.url} as {folder / each.path}" for each in wanted)
            raise DataError(f"Cannot download {file.path}: {_cause(error, target)}. Save by hand:{steps}") from error
    return [folder / file.path for file in files]


def _cause(error: Exception, target: Path) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"the server answered {error.response.status_code}"
    elif isinstance(error, requests.RequestException):
        cause = "the connection failed"
    elif isinstance(error, OSError):
        cause = f"{target.parent} cannot be written to (MLVIZ_DATA can name another folder)"
    else:
        cause = "what arrived has the wrong SHA-256"
    return f"the copy here is damaged, and {cause}" if target.is_file() else cause
