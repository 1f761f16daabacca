"""What holds for all text in the source."""

import re
import unicodedata
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [path for pattern in ("mlviz/**/*.py", "pages/*.py") for path in ROOT.glob(pattern)]
NOUNS = "nodes|links|rows|columns|labels|clusters|folds|features|members|neighbors|others|values|numbers|steps|entries"
# A constant, written in capitals, is known not to be 1.
COUNT_AND_PLURAL = re.compile(rf"\{{[^{{}}A-Z]+\}} (?:known |hidden |nearest |labeled )?(?:{NOUNS})\b")


def test_no_count_stands_before_a_fixed_plural():
    found = [(path.name, text) for path in SOURCES for text in COUNT_AND_PLURAL.findall(path.read_text("utf-8"))]
    assert found == [], "Use counted(), or this reads '1 links'."


def test_the_source_and_the_manual_hold_no_invisible_character():
    for path in [*ROOT.glob("docs/*.md"), ROOT / "README.md", *SOURCES]:
        assert not [sign for sign in set(path.read_text("utf-8")) if unicodedata.category(sign) == "Cf"], path
