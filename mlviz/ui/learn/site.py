"""Lessons as web pages that need no server. Every position of the controls is computed here, and site.js shows them."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from plotly.offline import get_plotlyjs

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.figures import player
from mlviz.figures.scripts import bundled
from mlviz.figures.wire import Packer
from mlviz.io import write_whole
from mlviz.ui.learn import own
from mlviz.ui.learn.exhibit import Exhibit
from mlviz.ui.learn.lesson import Control, Lesson, MatrixControl
from mlviz.ui.learn.live import entry_ids
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared import drawing
from mlviz.ui.shared.controls import value_text
from mlviz.ui.shared.state import Session
from mlviz.ui.shared.text import Html, tag

MOST_BYTES = 25_000_000
TOO_LARGE = (
    f"The pages would take more than {MOST_BYTES // 10**6} MB. Make the lesson of a sample of the network, "
    "give it fewer steps or one control, or export fewer lessons together."
)
PLOTLY_FILE = "plotly.min.js"
INDEX_FILE = "index.html"
_HERE = Path(__file__).parent
_STYLE_FILES = _HERE.parent / "shared" / "style.css", _HERE / "lesson.css", _HERE / "site.css"


@dataclass(frozen=True)
class Chapter:
    """A lesson, and the entries of an address that say which view it opens on."""

    lesson: Lesson
    address: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_link(cls, link: str) -> "Chapter":
        address = dict(parse_qsl(urlsplit(link.strip()).query))
        if own.KEY not in address:
            raise DataError(
                "That is not a lesson's link. Make one with “Make a lesson of this view” on the Playground."
            )
        return cls(own.OwnLesson.parse(address[own.KEY]).lesson(), address)


def write_course(chapters: Sequence[Chapter], folder: Path, title: str) -> int:
    """Write an index and a page for each lesson, and return their size in bytes. A refusal writes nothing."""
    files = {INDEX_FILE: _index(chapters, title)}
    for number, chapter in enumerate(chapters, 1):
        with progress.part(f"Lesson {number}", number - 1, len(chapters)):
            page = _Page(chapter)
        scripts = []
        if page.has_charts:
            files[PLOTLY_FILE] = get_plotlyjs().encode()
            scripts.append(tag("script", src=PLOTLY_FILE))
        heading = f"{number}. {chapter.lesson.title}"
        files[_file_name(number)] = page.html(heading, _navigation(number, chapters, title), scripts)
        _check_size(sum(map(len, files.values())))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_whole(folder / name, content)
    return sum(map(len, files.values()))


def single_page(lesson: Lesson, address: Mapping[str, str]) -> bytes:
    """One file that needs no other. A download cannot show a refusal on the dashboard, so the file then holds it."""
    try:
        page = _Page(Chapter(lesson, address))
    except DataError as error:
        refusal = tag("main", tag("h1", "This lesson could not be exported"), tag("p", str(error)), class_="contents")
        return _document(lesson.title, refusal)
    scripts = [tag("script", Html(get_plotlyjs()))] if page.has_charts else []
    return page.html(lesson.title, Html(), scripts)


def exported_options(lesson: Lesson) -> list[list[Value]]:
    """For each control, the values that a page offers. The longest slider is thinned until they are few enough."""
    counts = [len(control.options) for control in lesson.controls]
    sliders = [place for place, control in enumerate(lesson.controls) if not control.parameter.choices]
    while prod(counts) > lesson.most_states and sliders:
        counts[max(sliders, key=counts.__getitem__)] -= 1
    return [_thinned(control, count) for control, count in zip(lesson.controls, counts, strict=True)]


def _thinned(control: Control, count: int) -> list[Value]:
    """Evenly spread options, in which the default replaces the nearest."""
    options = control.options
    places = np.linspace(0, len(options) - 1, count).round().astype(int)
    default = options.index(control.parameter.default)
    places[abs(places - default).argmin()] = default
    return [options[place] for place in places]


class _Page:
    """A lesson's results for every position of its controls."""

    def __init__(self, chapter: Chapter) -> None:
        self.lesson = lesson = chapter.lesson
        self.options = exported_options(lesson)
        first = lesson.show(*lesson.defaults)
        self.has_charts = bool(first.charts)
        self.has_player = first.scene is not None
        self.view = _opening_view(chapter, first)
        self.packets: list[str] = []
        self.packet_of: list[int] = []
        """For each position, with the last control counting fastest."""
        places: dict[tuple[Value, ...], int] = {}
        positions = list(product(*self.options))
        for position in progress.tracked(positions, len(positions), "Computing each position of the controls"):
            values = self._effective(position)
            if values not in places:
                places[values] = len(self.packets)
                self.packets.append(self._packet(values))
                _check_size(sum(map(len, self.packets)))
            self.packet_of.append(places[values])

    def _effective(self, position: Sequence[Value]) -> tuple[Value, ...]:
        pairs = zip(self.lesson.controls, position, strict=True)
        return tuple(value if control.is_offered(position) else control.parameter.default for control, value in pairs)

    def _packet(self, values: Sequence[Value]) -> str:
        lesson = self.lesson
        exhibit = lesson.show(*values)
        scene = exhibit.scene
        of_node = exhibit.of_node
        state = {
            "scene": scene and scene.message(autoplay=True),
            "height": exhibit.height,
            "beside": list(exhibit.beside),
            "row": list(exhibit.row()),
            "ofNode": {node: of_node(node) for node in scene.subgraph.nodes.tolist()} if scene and of_node else {},
            "usualNode": exhibit.usual_node,
            "charts": [json.loads(chart.to_json()) for chart in exhibit.charts],
            "remark": exhibit.remark,
            "verdicts": lesson.verdicts(lesson.answer(*values)),
            "offered": [control.is_offered(values) for control in lesson.controls],
        }
        return b64encode(gzip.compress(Packer().pack(state), 6, mtime=0)).decode()

    def html(self, heading: str, navigation: Html, scripts: Sequence[Html]) -> bytes:
        lesson = self.lesson
        controls = [_control(control, options) for control, options in zip(lesson.controls, self.options, strict=True)]
        choices = [tag("button", choice, value=choice, title="Make this your prediction.") for choice in lesson.choices]
        question = tag(
            "section",
            tag("p", lesson.question, class_="asked typed"),
            tag("div", *choices, class_="choices"),
            tag("div", class_="answer", role="status", tabindex="-1"),
            tag("button", "Ask me again", class_="again", title="Forget this answer.", hidden="hidden"),
            class_="question lesson-text",
        )
        words = tag(
            "div",
            tag("div", lesson.text, class_="lesson-text"),
            tag("div", *controls, class_="controls"),
            question,
            class_="words",
        )
        places = [tag("div", class_=name) for name in ("of-node", "row", "charts")]
        stage = tag("div", Html(player.HTML), tag("div", class_="beside"), class_="top") if self.has_player else ""
        picture = tag("div", stage, *places, tag("p", class_="remark mlviz-caption"), class_="picture")
        carried = {
            "answerKey": lesson.answer_key,
            "view": self.view,
            "controls": [
                {
                    "name": control.name,
                    "values": [str(value) for value in options],
                    "texts": [value_text(control.parameter, value) for value in options],
                    "usual": options.index(control.parameter.default),
                }
                for control, options in zip(lesson.controls, self.options, strict=True)
            ],
            "packetOf": self.packet_of,
            "packets": self.packets,
        }
        return _document(
            heading,
            tag("header", tag("h1", heading), navigation),
            tag("main", words, picture, class_="lesson"),
            # In a script, only "<" can end the text.
            tag("script", Html(json.dumps(carried).replace("<", "\\u003c")), id="lesson", type="application/json"),
            *scripts,
            tag("script", Html(bundled(_HERE / "site.js")), type="module"),
        )


def _opening_view(chapter: Chapter, exhibit: Exhibit) -> dict[str, Any] | None:
    if exhibit.scene is None:
        return None
    address = Session(browser="", view=dict(chapter.address))
    state = ViewState(chapter.lesson.key, exhibit.scene.data, entry_ids(exhibit), exhibit.usual_node, address)
    return vars(state.view)


def _control(control: Control, options: Sequence[Value]) -> Html:
    parameter = control.parameter
    if isinstance(control, MatrixControl):
        return tag("fieldset", tag("legend", parameter.title), _ticks(control), class_="control", title=parameter.help)
    label = tag("label", parameter.title, for_=control.name)
    if parameter.choices:
        menu = tag("select", *(tag("option", parameter.text(value)) for value in options), id=control.name)
        return tag("div", label, menu, class_="control", title=parameter.help)
    slider = _input(type="range", id=control.name, min="0", max=str(len(options) - 1))
    return tag("div", label, tag("output", for_=control.name), slider, class_="control", title=parameter.help)


def _ticks(control: MatrixControl) -> Html:
    rows = [tag("tr", tag("td"), *(tag("th", group, scope="col") for group in control.groups))]
    for row, group in enumerate(control.groups):
        boxes = (
            _input(**{"type": "checkbox", "value": str(place), "aria-label": control.cell_title(row, column)})
            for column, place in enumerate(control.places[row])
        )
        rows.append(tag("tr", tag("th", group, scope="row"), *(tag("td", box) for box in boxes)))
    return tag("table", *rows)


def _input(**attributes: str) -> Html:
    return Html(tag("input", **attributes).removesuffix("</input>"))


def _file_name(number: int) -> str:
    return f"lesson-{number}.html"


def _navigation(number: int, chapters: Sequence[Chapter], title: str) -> Html:
    links = [tag("a", "All lessons", href=INDEX_FILE, title=title)]
    if number > 1:
        links.append(tag("a", "‹ Previous", href=_file_name(number - 1), rel="prev"))
    if number < len(chapters):
        links.append(tag("a", "Next lesson ›", href=_file_name(number + 1), rel="next"))
    return tag("nav", *links)


def _index(chapters: Sequence[Chapter], title: str) -> bytes:
    items = (
        tag("li", tag("a", tag("b", f"{number}. {each.lesson.title}"), each.lesson.question, href=_file_name(number)))
        for number, each in enumerate(chapters, 1)
    )
    lead = "Each lesson has a live picture and a question. Predict first, then move the controls."
    credit = "Made with mlviz. The methods computed every picture and figure beforehand, so these pages work offline."
    body = tag("main", tag("h1", title), tag("p", lead), tag("ol", *items), tag("p", credit), class_="contents")
    return _document(title, body)


def _document(title: str, *body: Html) -> bytes:
    style = "".join([player.CSS, drawing.CSS, *(file.read_text("utf-8") for file in _STYLE_FILES)])
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n<link rel="icon" href="data:,">'
    )
    return "\n".join([head, tag("title", title), tag("style", Html(style)), *body, "</html>\n"]).encode()


def _check_size(n_bytes: int) -> None:
    if n_bytes > MOST_BYTES:
        raise DataError(TOO_LARGE)
