"""A sentence-embedding model, run on this machine with ONNX Runtime. Only the model is ever downloaded."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Floats
from mlviz.core.errors import DataError
from mlviz.core.parallel import map_ranges

USUAL_MODEL = "Xenova/all-MiniLM-L6-v2"
USUAL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK_FILES = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
MOST_TOKENS = 128
MOST_CHARACTERS = 16 * MOST_TOKENS  # so that a long text is not tokenized only to be cut
TEXTS_PER_CHUNK = 32


class ModelUnavailable(DataError):
    """The text model is not on this machine, and cannot be fetched now."""


class TextModel:
    """Get one from `text_model`."""

    def __init__(self, name: str, revision: str, network: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        self.revision = revision
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts go to our own threads
        try:
            settings = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has an error class of its own for this
            raise DataError(f"The text model {name} cannot be read: {error}") from None
        settings.padding = None
        settings.truncation = Truncation(max_length=MOST_TOKENS)
        self._tokenizer = settings.compile()
        self._inputs = [each.name for each in self._session.get_inputs()]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts × dimensions, each of unit length. A blank text gives zeros."""

        def encode_range(start: int, stop: int) -> list[Floats]:
            progress.checkpoint()
            return list(map(self._vector, texts[start:stop]))

        chunks = map_ranges(encode_range, len(texts), TEXTS_PER_CHUNK, "Reading the texts' meaning")
        vectors = [vector for chunk in chunks for vector in chunk]
        return np.array(vectors, np.float32).reshape(len(texts), len(self._vector("")))

    def _vector(self, text: str) -> Floats:
        """The mean of the tokens. In a batch, a quantized model's result would depend on the other texts."""
        tokens = self._tokenizer.encode(text[:MOST_CHARACTERS])
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        by_token = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[0][0]
        mean = by_token.mean(axis=0)
        return mean / np.linalg.norm(mean) if text.strip() else np.zeros_like(mean)


@cache
def text_model(name: str = USUAL_MODEL, revision: str = "", may_fetch: bool = True) -> TextModel:
    """From a folder, or by its name on the Hugging Face Hub, from which it is fetched once.

    Raises:
        ModelUnavailable: Without a connection.
        DataError: If there is no such model, or it has no ONNX file.
    """
    folder = Path(name).expanduser()
    if folder.is_dir():
        return TextModel(name, "", *_files_in(folder, name))
    folder = _fetched(name, revision or (USUAL_REVISION if name == USUAL_MODEL else None), may_fetch)
    return TextModel(name, folder.name, *_files_in(folder, name))


def _files_in(folder: Path, name: str) -> tuple[Path, Path]:
    networks = [folder / file for file in NETWORK_FILES if (folder / file).is_file()]
    if not (networks and (folder / TOKENIZER_FILE).is_file()):
        raise DataError(f"The text model {name} needs {TOKENIZER_FILE} and one of {', '.join(NETWORK_FILES)}.")
    return networks[0], folder / TOKENIZER_FILE


def _fetched(name: str, revision: str | None, may_fetch: bool) -> Path:
    """The folder in the Hub's cache, which is named after the revision."""
    from huggingface_hub import errors, hf_hub_download

    progress.report("Fetching the text model", 0)
    try:
        folder = Path(hf_hub_download(name, TOKENIZER_FILE, revision=revision, local_files_only=not may_fetch)).parent
        for file in NETWORK_FILES:
            try:
                hf_hub_download(name, file, revision=folder.name, local_files_only=not may_fetch)
                break
            except errors.EntryNotFoundError as error:
                if may_fetch and isinstance(error, errors.LocalEntryNotFoundError):  # the connection has failed
                    raise
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError, errors.HFValidationError):
        # A folder that a project names may be on another machine.
        refusal = DataError if may_fetch and name != USUAL_MODEL else ModelUnavailable
        raise refusal(f"There is no folder or text model called {name!r}.") from None
    except (OSError, errors.HfHubHTTPError) as error:
        raise ModelUnavailable(f"The text model {name} could not be fetched.") from error
    return folder
