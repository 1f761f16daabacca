"""Fetching files into the user's cache, or into the folder that `MLVIZ_DATA` names."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.io.exports.saving import check_writable

RETRIES = 2


@dataclass(frozen=True)
class RemoteFile:
    path: str
    """Where it is kept, below the data folder."""
    size: int
    sha256: str
    url: str


class DownloadError(DataError):
    """A failed download, with the files that can be saved by hand instead."""

    def __init__(self, cause: str, targets: dict[str, Path]) -> None:
        super().__init__(f"{cause} Save by hand:" + "".join(f"\n  {url} as {path}" for url, path in targets.items()))
        self.cause = cause
        self.targets = targets
        """Where each address's file belongs."""


def data_folder() -> Path:
    import pooch

    return Path(os.environ.get("MLVIZ_DATA") or pooch.os_cache("mlviz")).expanduser().absolute()


def is_present(file: RemoteFile) -> bool:
    return (data_folder() / file.path).is_file()


def _download(file: RemoteFile, url: str, draft: str, _store: object) -> None:
    import requests

    Path(draft).unlink()  # pooch made it for its owner alone; a new file has the user's usual permissions
    with requests.get(url, stream=True, timeout=20) as response, Path(draft).open("xb") as output:
        response.raise_for_status()
        for chunk in response.iter_content(1 << 16):
            output.write(chunk)
            progress.report(f"Downloading {file.path}", min(output.tell() / file.size, 1))


def fetch(files: list[RemoteFile]) -> list[Path]:
    """The files' paths. One that is missing or damaged is downloaded, and kept only if its hash is right."""
    import pooch

    folder = data_folder()
    pooch.get_logger().setLevel("WARNING")
    hashes = {file.path: f"sha256:{file.sha256}" for file in files}
    urls = {file.path: file.url for file in files}
    store = pooch.Pooch(folder, "", hashes, urls, retry_if_failed=RETRIES)
    for position, file in enumerate(files):
        target = folder / file.path
        try:
            if target.is_file() and pooch.file_hash(target) == file.sha256:
                continue
            _prepare_folder(target)
            store.fetch(file.path, downloader=partial(_download, file))
        except (OSError, ValueError) as error:
            wanted = [file, *(later for later in files[position + 1 :] if not is_present(later))]
            cause = f"Cannot download {file.path}: {_cause(error, target)}."
            raise DownloadError(cause, {each.url: folder / each.path for each in wanted}) from error
    return [folder / file.path for file in files]


def _prepare_folder(target: Path) -> None:
    """Fail before pooch probes the folder with `tempfile`, which on Windows before Python 3.13 retries for hours."""
    target.parent.mkdir(parents=True, exist_ok=True)
    check_writable(target)


def _cause(error: Exception, target: Path) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"the server answered {error.response.status_code}"
    elif isinstance(error, requests.RequestException):
        cause = "the connection failed"
    elif isinstance(error, OSError | DataError):
        cause = f"{target.parent} cannot be written to (MLVIZ_DATA can name another folder)"
    else:
        cause = "what arrived has the wrong SHA-256"
    return f"the copy here is damaged, and {cause}" if target.is_file() else cause
