"""An uploader whose files are kept in the session, since Streamlit's forgets them on a page change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.ui.shared.text import plain

T = TypeVar("T")


@dataclass
class UploadBox(Generic[T]):
    """The files given to one uploader, by upload id."""

    key: str
    kept: dict[str, tuple[str, T]] = field(default_factory=dict)
    """A file's name, and what was read from it."""
    errors: dict[str, str] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    """Those that the uploader itself shows."""

    def show(self, label: str, help: str, read: Callable[[io.Upload], T]) -> list[tuple[str, T]]:
        """Return the files that could be read, oldest first."""
        # Emptying the uploader by a new key would drop a file that is still on its way.
        st.file_uploader(
            label,
            key=self.key,
            on_change=self._take,
            args=(read,),
            help=help,
            accept_multiple_files=True,
            max_upload_size=1000,
        )
        self.listed = set(self._uploads())
        with st.container(horizontal=True):
            for upload, (name, _) in self.kept.items():
                if upload not in self.listed:
                    st.button(
                        plain(name),
                        key=f"remove_{upload}",
                        on_click=self._remove,
                        args=(upload,),
                        icon=":material/close:",
                        help="Take this file out of the comparison.",
                    )
        return list(self.kept.values())

    def problems(self) -> list[str]:
        return [error for upload, error in self.errors.items() if upload in self.listed]

    def _uploads(self) -> dict[str, Any]:
        return {file.file_id: file for file in st.session_state.get(self.key) or []}

    def _take(self, read: Callable[[io.Upload], T]) -> None:
        uploads = self._uploads()
        for upload in self.listed - uploads.keys():
            self._remove(upload)
        for upload, file in uploads.items():
            if upload not in self.listed:
                try:
                    self.kept[upload] = file.name, read(io.Upload(file.name, file.getvalue()))
                except DataError as error:
                    self.errors[upload] = str(error)
        self.listed = set(uploads)

    def _remove(self, upload: str) -> None:
        self.kept.pop(upload, None)


def upload_box(key: str) -> UploadBox[Any]:
    box: UploadBox[Any] = st.session_state.setdefault(f"kept_{key}", UploadBox(key))
    return box
