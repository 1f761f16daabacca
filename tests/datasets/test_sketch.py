import pytest

from mlviz import DataError
from mlviz.datasets.sketch import EXAMPLES, Sketch


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_link_gives_its_graph_and_every_cut_is_noticed(name):
    text = str(EXAMPLES[name])
    assert text.isalnum() and Sketch.parse(text) == EXAMPLES[name]
    for length in range(len(text)):
        with pytest.raises(DataError, match="cut short"):
            Sketch.parse(text[:length])


def test_a_released_link_opens_without_the_flag_of_a_node_that_has_nothing_to_hide():
    assert Sketch.of_rows("-90.0.1.1_54.25.0.1~0.1") == Sketch(((-90, 0, 1, 1), (54, 25, 0, 0)), ((0, 1),))


@pytest.mark.parametrize("text", ["0.0.1.0", "0.0.1.0_9.9.2.0_", "0.0.1.0_9.9.2.0_5.5.0.0~0.1_", "0.0.1.0~0.1", "gé"])
def test_a_released_link_that_shows_a_cut_is_refused(text):
    with pytest.raises(DataError, match="cut short"):
        (Sketch.of_rows if "~" in text else Sketch.parse)(text)
