"""The way from one node's edge clusters to SCRN's prediction, as one figure. Lesson 5 shows it too."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Floats, Ints, normalize_rows
from mlviz.core.wording import counted
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import node_decision
from mlviz.figures.charts import shorten
from mlviz.figures.palette import OTHER, Palette
from mlviz.graph.links import link_ends
from mlviz.methods import inputs, running
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY, GHI_EXPONENT, PROPAGATION
from mlviz.methods.relational.scrn import LikenessSheet, VotePath
from mlviz.ui.shared.drawing import figure, line, shape, svg
from mlviz.ui.shared.text import Html, chip, chips, row, table_html, tag

MOST_LINKS = 36
MOST_NAMED = 8
LONGEST_NAME = 4  # letters that fit on a neighbor
MOST_CLUSTERS = 6
MOST_LABELS = 3
MOST_VOTES = 12
STAR_WIDTH = 220
STAR_HEIGHT = 170
STAR_RADIUS = 62


@dataclass(frozen=True)
class VoteFigure:
    """For a trial of SCRN on social features. `clusters` colors the clusters of that trial."""

    trial: Trial
    node: int
    labels: Palette
    clusters: Palette

    def html(self, step: int | None = None) -> Html:
        """For the vote of one step, or of the last."""
        name = tag("p", self._name, class_="mlviz-name")
        return tag("div", name, *self._parts(step), class_="vote-path")

    @property
    def _name(self) -> str:
        name = self.trial.answers.names[self.node]
        return f"Node {name}" if name.isdecimal() else name

    def _parts(self, step: int | None) -> list[Html]:
        neighbors, link_clusters = self._links()
        if not len(neighbors):
            return [tag("p", "This node has no links, and so no social features and no votes.")]
        star = self._star(neighbors, link_clusters)
        if not self.trial.setup.data.unknown[self.node]:
            return [
                tag("div", star, tag("p", "SCRN predicts nothing for this node. Pick a hidden one."), class_="figures")
            ]
        path = self._path(step)
        if path is None:
            reason = (
                "No one has voted yet. Step forward." if step == 0 else "The vote cannot be drawn for these labels."
            )
            return [tag("div", star, tag("p", reason), class_="figures")]
        labels = self._shown_labels(path)
        panels = tag("div", star, self._likeness(path, labels), self._votes(path, labels), class_="figures")
        return [panels, self._outcome(step)]

    def _links(self) -> tuple[Ints, Ints]:
        """The neighbors, and the cluster of the link to each, with the fullest cluster first."""
        first, second = link_ends(inputs.graph(self.trial.setup))
        is_own = (first == self.node) | (second == self.node)
        neighbors = first[is_own] + second[is_own] - self.node
        clusters = inputs.edge_clusters(self.trial.setup).labels_[is_own]
        order = np.lexsort((clusters, -np.bincount(clusters)[clusters]))
        return neighbors[order], clusters[order]

    def _path(self, step: int | None) -> VotePath | None:
        setup = self.trial.setup
        if not setup.data.answers.is_complete:  # each label is then a run of its own
            return None
        number = node_decision(self.trial, self.node, step)[1]
        explanation = running.explain(self.trial.method, setup, self.node, number)
        sheets = explanation.sheets if explanation else ()
        return next((sheet.path for sheet in sheets if isinstance(sheet, LikenessSheet)), None)

    def _shown_labels(self, path: VotePath) -> list[int]:
        """Those with the most votes, before or after the scaling, and the true ones, in the palette's order."""
        data = self.trial.answers
        votes = np.maximum(normalize_rows(path.heard.sum(axis=0)), path.counted.sum(axis=0))
        importance = (votes + 0.5 * path.likeness)[: data.n_labels] + 0.2 * data.labels[self.node]
        best = np.argsort(-importance, kind="stable")[:MOST_LABELS]
        return [label for label in self.labels.order if label in best and importance[label] > 0]

    def _star(self, neighbors: Ints, link_clusters: Ints) -> Html:
        middle = np.array([STAR_WIDTH, STAR_HEIGHT]) / 2
        drawn = np.linspace(0, len(neighbors) - 1, min(len(neighbors), MOST_LINKS)).round().astype(int)
        angles = 2 * np.pi * (np.arange(len(drawn)) + 0.5) / len(drawn)
        ends = middle + STAR_RADIUS * np.column_stack([np.sin(angles), -np.cos(angles)])
        is_roomy = len(drawn) <= MOST_NAMED
        width = 7 if is_roomy else 4
        links = [
            line(middle, end, stroke=self.clusters.color(cluster), stroke_width=width)
            for end, cluster in zip(ends, link_clusters[drawn].tolist(), strict=True)
        ]
        nodes = [self._neighbor(node, end, is_roomy) for node, end in zip(neighbors[drawn], ends, strict=True)]
        center = shape("circle", cx=middle[0], cy=middle[1], r=9, class_="node ringed")
        clusters, counts = np.unique(link_clusters, return_counts=True)
        keys = [
            tag("span", f"{counts[place]:,} in cluster {clusters[place] + 1}", **self._chip_look(clusters[place]))
            for place in np.argsort(-counts, kind="stable")[:MOST_LABELS]
        ]
        if len(clusters) > len(keys):
            keys.append(tag("span", f"and {counted(len(clusters) - len(keys), 'more cluster')}"))
        drawing = svg(STAR_WIDTH, STAR_HEIGHT, "The node's links, colored by cluster", *links, *nodes, center)
        remark = f"{len(drawn)} of them are drawn." if len(drawn) < len(neighbors) else ""
        title = f"1. Its {counted(len(neighbors), 'link')}, by cluster"
        return figure(title, drawing, tag("div", *keys, class_="keys"), remark=remark)

    def _chip_look(self, cluster: int) -> dict[str, str]:
        return {"class_": "mlviz-chip", "style": f"--chip: {self.clusters.color(int(cluster))}"}

    def _neighbor(self, node: int, position: Floats, is_roomy: bool) -> Html:
        """A known neighbor is a square in the color of its first label."""
        told = self.trial.setup.data
        x, y = position
        radius = 12 if is_roomy else 4.5
        name = told.names[node]
        if told.known[node]:
            own = [label for label in self.labels.order if told.labels[node, label]]
            color = self.labels.color(own[0]) if own else OTHER
            size = 2 * radius
            mark = shape("rect", x=x - radius, y=y - radius, width=size, height=size, fill=color, class_="ringed")
        else:
            mark = shape("circle", cx=x, cy=y, r=radius, class_="node")
        parts = [shape("title", name), mark]
        if is_roomy and len(name) <= LONGEST_NAME:
            parts.append(shape("text", name, x=x, y=y, fill="#fff" if told.known[node] else "currentColor"))
        elif is_roomy:
            offset = -21 if y < STAR_HEIGHT / 2 else 21
            parts.append(shape("text", shorten(name), x=x, y=y + offset, text_anchor=_outward(x)))
        return shape("g", *parts)

    def _likeness(self, path: VotePath, labels: list[int]) -> Html:
        own = normalize_rows(path.features)
        references = normalize_rows(path.references.T)
        if len(own) <= MOST_CLUSTERS:
            clusters = np.arange(len(own))
        else:
            clusters = np.argsort(-own, kind="stable")[: min(MOST_CLUSTERS, np.count_nonzero(own))]
        # Among many clusters, a label has only a small share in any one, so the bars have a scale of their own.
        tallest = references[labels][:, clusters].max(initial=0) or 1
        rows = []
        for label in labels:
            columns = [
                tag(
                    "span",
                    tag("i", style=f"height: {references[label, each] / tallest:.0%}"),
                    tag("u", style=f"height: {own[each] / own.max():.0%}") if own[each] else "",
                    style=f"--chip: {self.clusters.color(each)}",
                    title=f"Cluster {each + 1}: node {own[each]:.0%}, label {references[label, each]:.1%}",
                )
                for each in clusters.tolist()
            ]
            bars = tag("td", tag("div", *columns, class_="columns"), class_="wide")
            rows.append(row(chip(self.labels, label), [bars, tag("b", f"{path.likeness[label]:.2f}")]))
        names = tag("div", *(tag("span", str(each + 1)) for each in clusters), class_="column-names")
        rows.append(row("Cluster", [names, ""], "faint"))
        remark = "Outlines: the node's social features. Bars: the label's reference vector."
        if self.trial.setup[FEATURE_SIMILARITY] == "ghi" and self.trial.setup[GHI_EXPONENT] <= GHI_EXPONENT.default:
            remark += " Histogram intersection mostly asks whether a bar is there at all, and cosine how tall it is."
        table = table_html(["", "", "Likeness"], rows)
        return figure("2. Its likeness to each label", table, remark=remark)

    def _votes(self, path: VotePath, labels: list[int]) -> Html:
        title = "3. The votes, scaled by likeness"
        if not path.heard.any():
            return figure(title, tag("p", "No neighbor has anything to say at this step."))
        heard = path.heard / path.heard.sum()
        rows = []
        for label in labels:
            bars = [
                self._vote_bar(heard[:, label], path, label, "before"),
                self._vote_bar(path.counted[:, label], path, label),
            ]
            before = f"{heard[:, label].sum():.2f}"
            figures = Html(f"{before}<br>{tag('b', f'{path.counted[:, label].sum():.2f}')}")
            rows.append(row(chip(self.labels, label), [tag("td", *bars, class_="wide"), figures]))
        remark = "Upper bar: the votes as cast, a piece for each neighbor. Lower bar: as SCRN counts them."
        if self.trial.setup[PROPAGATION] == "sender":
            remark += " With this propagation, each voter's own likeness scales its vote."
        return figure(title, table_html(["", "", "Share"], rows), remark=remark)

    def _vote_bar(self, shares: Floats, path: VotePath, label: int, style: str = "") -> Html:
        names = self.trial.answers.names
        order = np.argsort(-path.heard[:, label], kind="stable")
        pieces = [(names[path.neighbors[place]], shares[place]) for place in order[:MOST_VOTES]]
        pieces.append(("The other neighbors", shares[order[MOST_VOTES:]].sum()))
        segments = [
            tag("i", style=f"width: {share:.1%}", title=f"{name}: {share:.3f}") for name, share in pieces if share
        ]
        return tag("div", *segments, class_=f"votes {style}", style=f"--chip: {self.labels.color(label)}")

    def _outcome(self, step: int | None) -> Html:
        data = self.trial.answers
        decision, number = node_decision(self.trial, self.node, step)
        parts = [f"After step {number}, SCRN predicts ", chips(self.labels, np.flatnonzero(decision.labels[0]))]
        if data.known[self.node]:
            parts += [tag("span", "True: ", chips(self.labels, np.flatnonzero(data.labels[self.node])))]
        return tag("p", *parts, class_="outcome")


def _outward(x: float) -> str:
    """The anchor that makes a name at `x` run away from the star."""
    if abs(x - STAR_WIDTH / 2) < 1:
        return "middle"
    return "start" if x > STAR_WIDTH / 2 else "end"
