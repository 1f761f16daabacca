"""Random numbers that go by a node's id or a feature's name, so that new data leaves the others' as they were."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mlviz.core.arrays import Floats

_LEVELS = 2**16
_NORMAL = ndtri((np.arange(_LEVELS) + 0.5) / _LEVELS).astype(np.float32)


def uniform_by_name(names: Sequence[str], seed: int) -> Floats:
    """A number from 0 to below 1 for each name."""
    return (_bits(names, 1, seed, stream=0)[:, 0] >> np.uint64(11)) / 2.0**53


def normal_by_name(names: Sequence[str], count: int, seed: int) -> Floats:
    """Names × `count` standard normal numbers.

    >>> bool((normal_by_name(["a", "b"], 3, seed=0)[1] == normal_by_name(["b"], 5, seed=0)[0, :3]).all())
    True
    """
    return _NORMAL[_bits(names, -(-count // 4), seed, stream=1).view(np.uint16)[:, :count]]


def _bits(names: Sequence[str], count: int, seed: int, stream: int) -> np.ndarray:
    keys = pd.util.hash_array(np.array(names, object), categorize=False)
    salts = np.random.default_rng([seed, stream]).integers(2**64, size=count, dtype=np.uint64)
    return pd.util.hash_array((keys[:, None] ^ salts).ravel()).reshape(len(keys), count)
