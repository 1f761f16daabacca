"""The evidence for a label as HTML, for pages and notebooks alike: marked words, and the largest parts as bars."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape

import numpy as np

from mlviz.core.wording import counted
from mlviz.methods.explanation import Evidence, Explanation, Span

MOST_CHARACTERS = 1200  # of one text
FAINTEST_MARK = 0.08  # as a share of the strongest word's part
SMALLEST_PART = 0.0005  # a smaller one would show as 0.000
STYLE = """<style>
.evidence {font-size: 0.85rem; line-height: 1.45; text-align: left; margin-bottom: 0.6rem}
.evidence p {margin: 0 0 0.3rem; font-size: inherit; overflow-wrap: anywhere}
.evidence small {opacity: 0.75}
.evidence .raises {--tint: 0 158 115; text-decoration-style: solid}
.evidence .lowers {--tint: 213 94 0; text-decoration-style: wavy}
.evidence mark {color: inherit; background: rgb(var(--tint) / var(--strength)); text-decoration-line: underline;
  padding: 0}
.evidence .parts {display: grid; grid-template-columns: minmax(0, 1fr) min(4rem, 20%) auto; gap: 0 0.5rem;
  align-items: center; max-width: 36rem; font-variant-numeric: tabular-nums}
.evidence .parts > :nth-child(3n) {text-align: right}
.evidence .parts i {display: block; height: 0.6rem; background: rgb(var(--tint)); border-radius: 2px}
</style>"""


def evidence_html(explanation: Explanation, label: int, label_name: str, most_rows: int = 6) -> str:
    """The rows add up to the label's score. The page needs `STYLE` once."""
    evidence = sorted(explanation.evidence, key=lambda each: -abs(each.parts[label]))
    shown = [each for each in evidence[:most_rows] if abs(each.parts[label]) >= SMALLEST_PART]
    score, largest = explanation.scores[label], max((abs(each.parts[label]) for each in shown), default=1)
    rows = [bar(*_called(each), each.parts[label], largest) for each in shown]
    n_smaller = len(evidence) - len(shown)
    rest = "Starting score" + f", and {counted(n_smaller, 'smaller part')}" * bool(n_smaller)
    rows.append(f"<small>{rest}</small><span></span><span>{_signed(score - sum(e.parts[label] for e in shown))}</span>")
    heading = f"<p><b>{escape(label_name)}</b> scores <b>{score:.3f}</b></p>"
    body = heading + "".join(_marked_texts(evidence, label)) + f'<div class="parts">{"".join(rows)}</div>'
    return f'<div class="evidence">{body}</div>'


def bar(name: str, detail: str, part: float, largest: float) -> str:
    """One row of a `parts` grid."""
    length = f'<i class="{_direction(part)}" style="width: {abs(part) / largest:.0%}"></i>'
    return f"<span>{escape(name)} <small>{escape(detail)}</small></span>{length}<span>{_signed(part)}</span>"


def _called(evidence: Evidence) -> tuple[str, str]:
    """What to show of it, and in small print what it is."""
    if evidence.text:
        return f"“{evidence.text}”", f"{evidence.kind}, {evidence.name}"
    return evidence.name, evidence.kind


def _marked_texts(evidence: Sequence[Evidence], label: int) -> list[str]:
    marks: dict[tuple[str, str], list[tuple[Span, float]]] = defaultdict(list)
    for each in evidence:
        for span in each.spans:
            marks[span.column, span.text].append((span, each.parts[label]))
    strongest = max((abs(part) for found in marks.values() for _, part in found), default=0)
    paragraphs = []
    for (column, text), found in sorted(marks.items(), key=lambda item: len(item[0][1])):
        pieces, place = [], 0
        for span, part in sorted(found, key=lambda mark: mark[0].start):
            if abs(part) > FAINTEST_MARK * strongest and span.stop <= MOST_CHARACTERS:
                look = f'class="{_direction(part)}" style="--strength: {0.1 + 0.4 * abs(part) / strongest:.2f}"'
                word = escape(text[span.start : span.stop])
                pieces += [escape(text[place : span.start]), f'<mark {look} title="{_signed(part)}">{word}</mark>']
                place = span.stop
        ending = escape(text[place:MOST_CHARACTERS]) + "…" * (len(text) > MOST_CHARACTERS)
        paragraphs.append(f"<p><small>{escape(column)}</small> {''.join(pieces)}{ending}</p>")
    return paragraphs


def _direction(part: float) -> str:
    return "raises" if part > 0 else "lowers"


def _signed(part: float) -> str:
    return f"{np.round(part, 3) + 0.0:+.3f}".replace("-", "−")
