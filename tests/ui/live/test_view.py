"""The address is the view's only copy. tests/browser/test_address.py and test_view.py hold this in a browser."""

from dataclasses import fields
from urllib.parse import parse_qsl, urlencode

from mlviz.core.locations import APP_FOLDER
from mlviz.ui.live.view import MISTAKES, View, ViewState
from mlviz.ui.shared.state import Session


def test_every_part_of_a_view_comes_from_the_address_and_goes_with_it():
    view = View(3, 2, 1, True, MISTAKES, "abcdef_0_0_9_0_9_9", (4, 5), "abcdef_2_0.5_-0.5")
    assert all(getattr(view, part.name) != part.default for part in fields(View))
    sender = Session(choice="karate", browser="test")
    state = ViewState("graph", sender.data, owner=sender)
    state.change(**vars(view))
    receiver = Session(browser="test")
    receiver.restore(dict(parse_qsl(urlencode(sender.link_parameters()))))
    assert ViewState("graph", receiver.data, owner=receiver).view == state.view == view
    sender.restore({"data": "karate"})
    assert state.view == View()


def test_one_file_reads_and_writes_the_address():
    files = [APP_FOLDER / "app.py", *APP_FOLDER.glob("pages/*.py"), *APP_FOLDER.glob("mlviz/**/*.py")]
    assert [file.name for file in files if "query_params" in file.read_text("utf-8")] == ["address.py"]
