"""What the nodes' texts mean, as vectors from a sentence-embedding model."""

from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Floats, Ints, digest


@dataclass(frozen=True, eq=False, repr=False)
class Meaning:
    model: str
    """Its name on the Hugging Face Hub, or its folder."""
    revision: str = ""
    vectors: Floats | None = None
    """Nodes × dimensions, in half precision, with zeros for a node without text. None if the texts were not encoded."""
    why_not: str = ""
    """If they were not: a sentence to show with every result."""

    @property
    def digest(self) -> str:
        return digest(self.model, self.revision, self.vectors, self.why_not)

    def of_nodes(self, places: Ints) -> "Meaning":
        """For other nodes, each given by its position here. One at −1 has no text."""
        if self.vectors is None:
            return self
        return replace(self, vectors=np.where((places >= 0)[:, None], self.vectors[places], np.float16(0)))
