"""What a model tells its user beside the labels. Over the batches of one input, the counts add up."""

from collections import Counter, defaultdict

from mlviz.core.arrays import Floats
from mlviz.core.wording import counted
from mlviz.io.new_rows import NewReader
from mlviz.io.reading import listing

UNLIKE = 0.5  # a node with less familiarity is called unlike the old ones
MOST_EXAMPLES = 4


class Remarks:
    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.difference: str | None = None
        """How a batch differed from the known nodes, if one did."""
        self._of_reading: dict[str, None] = {}
        self._n_with_new_category: Counter[str] = Counter()
        self._new_categories: dict[str, dict[str, None]] = defaultdict(dict)
        self._n_unlike = 0

    def add(self, reader: NewReader, familiarity: Floats) -> None:
        self._of_reading |= dict.fromkeys(reader.notes)
        for column, values in reader.new_categories.items():
            self._n_with_new_category[column] += values.index.nunique()
            self._new_categories[column] |= dict.fromkeys(map(str, values.unique()[:MOST_EXAMPLES]))
        self._n_unlike += int((familiarity < UNLIKE).sum())

    @property
    def sentences(self) -> list[str]:
        found = list(self._of_reading)
        for column, count in self._n_with_new_category.items():
            examples = listing(self._new_categories[column])
            found.append(f"A new category in {column!r} counts as none, in {counted(count, self.noun)}: {examples}.")
        if self._n_unlike:
            unlike = counted(self._n_unlike, self.noun)
            found.append(f"Confidence is low for {unlike} unlike anything that the model learned from.")
        if self.difference:
            found.append(f"{self.difference} The quality to expect may not hold for them.")
        return found
