"""Packets for the browser: a length, a JSON value, and then the bytes of the arrays in it. wire.js reads them."""

import json
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Bulk:
    """A large JSON value, which travels like an array."""

    value: Any


class Packer:
    """An array that was in the last packet, as the same object, is not sent again."""

    def __init__(self) -> None:
        self._numbers = count()
        self._sent: dict[int, tuple[int, object]] = {}

    def pack(self, value: Any) -> bytes:
        present: dict[int, tuple[int, object]] = {}
        chunks: list[bytes] = []

        def refer(part: np.ndarray | Bulk) -> dict[str, Any]:
            if earlier := present.get(id(part)) or self._sent.get(id(part)):
                present[id(part)] = earlier
                return {"$bulk": earlier[0]}
            # Holding the part keeps its id from passing to another object.
            number, start = next(self._numbers), sum(map(len, chunks))
            present[id(part)] = number, part
            if isinstance(part, Bulk):
                kind, content = "json", json.dumps(part.value).encode()
            else:
                kind, content = part.dtype.name.replace("bool", "uint8"), part.tobytes()
            chunks.append(content)
            return {"$bulk": number, "type": kind, "from": start, "to": start + len(content)}

        text = json.dumps(value, default=refer).encode()
        self._sent = present
        return b"".join([len(text).to_bytes(4, "little"), text, *chunks])
