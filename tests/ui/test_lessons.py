"""A lesson's answer is computed. These hold its wording to what the methods do, and take away each cause it names."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mlviz
from mlviz.graph.clustered import purity, shuffled_purity
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.graph.links import from_links, link_ends
from mlviz.methods.tabular.two_lines import TwoLines
from mlviz.ui.learn.exhibit import final
from mlviz.ui.learn.lessons import (
    LESSONS,
    attributes,
    bridge,
    causes,
    homophily,
    link_types,
    messages,
    neighbors,
    relaxation,
    training,
    unlike,
    votes,
)

ANSWERS = [
    "About as well as Prior, or worse",
    "Just as many as RN",
    "β = 0.5, α = 1",
    "Better than chance, but far from perfectly",
    "B, like the nodes in its cluster",
    "None",
    "Swapping the decision rule for the true count",
    "Both together",
    "Sells to",
    "Only nBC",
    "All vectors come to point the same way",
    "They gather by label too",
]
NUMBERS = range(1, len(LESSONS) + 1)


def shuffled(count):
    return np.random.default_rng(0).permutation(count)


@pytest.mark.parametrize(("lesson", "expected"), list(zip(LESSONS, ANSWERS, strict=True)), ids=NUMBERS)
def test_the_computed_answer_is_the_one_that_the_lesson_explains(lesson, expected):
    assert lesson.choices[lesson.answer(*lesson.defaults).choice] == expected


@pytest.mark.parametrize("number", NUMBERS)
def test_a_lesson_opens_with_a_node_picked_and_under_a_plain_title(open_page, number):
    lesson = LESSONS[number - 1]
    assert not open_page("learn", view={"lesson": str(number), f"{lesson.key}_node": "1"}).error
    scene = lesson.show(*lesson.defaults).scene
    assert scene is None or "synthetic:" not in scene.message()["title"]


def scoreboard(page):
    """Its figures, with a star on those in bold."""
    (table,) = (steps[-1] for topic, steps in page.session_state["channel"].latest.items() if topic.endswith("_board"))
    cells = re.findall(r"<td([^>]*)>(.*?)</td>", table.partition("<tbody>")[2].partition("</tr>")[0])
    return [text + "*" * ("strong" in attributes) for attributes, text in cells]


def test_random_links_are_called_chance_and_nobody_wins(open_page):
    page = open_page("learn", view={"lesson_homophily": str(homophily.CHANCE)})
    assert any("within noise of chance" in caption.value for caption in page.caption)
    assert "*" not in "".join(scoreboard(page))


@pytest.mark.parametrize(
    ("lesson", "winners"), [("1", [True, False]), ("8", [False, False, True]), ("10", [False, True])]
)
def test_a_lead_that_a_lesson_rests_on_is_more_than_noise(open_page, lesson, winners):
    assert ["*" in figure for figure in scoreboard(open_page("learn", view={"lesson": lesson}))] == winners


@pytest.mark.parametrize("share", [0.0, 0.35, 0.95])
def test_homophily_is_the_share_of_links_inside_a_group(share):
    data = homophily.trials(share)[0].answers
    first, second = link_ends(data.adjacency)
    groups = data.labels.argmax(axis=1)
    assert np.mean(groups[first] == groups[second]) == pytest.approx(share, abs=0.05)


def test_the_votes_lead_goes_without_homophily():
    leads = [np.subtract(*final(homophily.trials(share), "accuracy")) for share in (0.95, homophily.CHANCE, 0.0)]
    assert leads[0] > 0.5 and abs(leads[1]) < 0.1 and leads[2] < 0


def test_wvrn_reaches_further_only_if_unknown_nodes_pass_labels_on():
    rn, repeated = final(votes.trials(0.1, 10), "unreached")
    assert repeated < rn / 4
    assert final(votes.trials(0.1, 1), "unreached") == [rn, rn]


def test_the_swing_comes_from_updating_all_nodes_at_once():
    def swing(**values):
        return np.ptp(relaxation.blue_scores(relaxation.trial(1.0, 1.0, **values))[-2:, 0])

    assert swing() > 0.3
    assert swing(inference="iterative") < relaxation.CALM


def test_only_a_small_alpha_keeps_blue_from_the_chain():
    assert relaxation.blue_scores(relaxation.trial(0.5, 0.3))[-1, 1] < 0.5
    assert relaxation.blue_scores(relaxation.trial(0.5, 1.0))[-1, 1] > 0.5


def test_clusters_match_carriers_only_because_routes_share_airports():
    clusters, carriers = causes.clusters_and_carriers(12)
    assert purity(clusters, carriers) > shuffled_purity(clusters, carriers) + 0.15
    n_links = len(clusters)
    apart = from_links(2 * np.arange(n_links), 2 * np.arange(n_links) + 1, 2 * n_links)
    clusters = EdgeClustering(12, n_init=1).fit(apart).labels_[shuffled(n_links)]
    assert purity(clusters, carriers) < shuffled_purity(clusters, carriers) + causes.NOISE


def test_the_bridge_of_figure_1_has_half_of_its_links_in_each_cluster():
    features = causes.toy_clustering(causes.START.default).social_features_.toarray()
    first, second = features[mlviz.load("toy").node_ids.index("1")]
    assert first == second


@pytest.mark.parametrize(("name", "key"), [("learn", "bridge_n_clusters"), ("sandbox", "sandbox_n_clusters")])
def test_scrns_lead_at_the_bridge_goes_with_the_clusters(open_page, name, key):
    assert scoreboard(open_page(name, view={"lesson": "5"}))[:2] == ["1.000", "0.429"]
    assert scoreboard(open_page(name, view={"lesson": "5", key: "1"}))[:2] == ["0.429", "0.429"]


def test_the_figure_of_the_vote_has_scrns_arithmetic():
    exhibit = bridge.LESSON.show(2, "cosine")
    likeness, _, counted, _ = map(float, re.findall(r"<b>([\d.]+)</b>", exhibit.of_node(bridge.NODE)[-1]))
    cast = float(re.search(r"([\d.]+)<br>", exhibit.of_node(bridge.NODE)[-1])[1])
    assert counted == pytest.approx(likeness * cast / (likeness * cast + (1 - likeness) * (1 - cast)), abs=0.01)
    assert counted < cast


@pytest.mark.parametrize("x", neighbors.QUERY_X.stops)
def test_the_explanation_of_an_agrees_with_the_picture_wherever_the_query_stands(x):
    solution = neighbors.LESSON.answer(x, 0.01)
    before, after = (round(100 * TwoLines.at(x, lam).an_share) for lam in (0.01, 1.0))
    assert ("gives up" in solution.explanation) == (after < before)
    assert f"{after}%" in solution.explanation
    assert solution.choice == 0


def test_the_neighbors_stay_if_weight_costs_little():
    assert np.count_nonzero(TwoLines.at(0.0, 0.001).weights) >= 2


def test_the_true_count_gains_nothing_where_all_films_have_as_many_genres():
    films = mlviz.load("films")

    def gain(data):
        rules = "true-count", "cardinality"
        return np.subtract(
            *(mlviz.evaluate(data, "wvrn", folds=1, decision=rule)[0].mean("micro_f1") for rule in rules)
        )

    first_genre = films.labels & (films.labels.cumsum(axis=1) == 1)
    assert gain(films) > 0.02
    assert gain(films.with_labels(first_genre, first_genre.any(axis=1))) == pytest.approx(0)


def test_both_sources_lead_only_while_each_says_something():
    def lead(data):
        links, words, both = final(attributes.trials(data), "accuracy")
        return both - max(links, words)

    data = attributes.network(attributes.HALF)
    assert lead(data) > 0.04
    assert lead(attributes.network(0.0)) < 0.02
    assert lead(replace(data, features=data.features[shuffled(data.n_nodes)])) < 0.02


def test_a_type_misleads_only_because_of_where_its_links_lead():
    def accuracies(data):
        runs = ("wvrn", 1, 1), ("wvrn", 1, 0), ("blend",)
        return final([link_types.trial(*each, data=data) for each in runs], "accuracy")

    firms = link_types.FIRMS
    both, without_sales, blend = accuracies(firms)
    mixed_types = firms.links.type[shuffled(len(firms.links.type))]
    _, without_any_half, blend_on_mixed = accuracies(replace(firms, links=replace(firms.links, type=mixed_types)))
    assert without_sales > both + 0.3 > without_any_half + 0.2
    assert blend > blend_on_mixed + 0.15


def test_links_of_weight_0_are_not_drawn():
    counts = [link_types.LESSON.show(*weights).scene.subgraph.adjacency.nnz for weights in ((1, 1), (1, 0), (0, 0))]
    assert counts[0] > 1.5 * counts[1] > counts[2] == 0


def test_nbc_leads_only_where_the_matrix_has_a_pattern_off_its_diagonal():
    vote, bayes = final(unlike.trials(unlike.ONLY_UNLIKE), "accuracy")
    assert vote < 0.2 and bayes > 0.9
    assert min(final(unlike.trials(unlike.ONLY_ALIKE), "accuracy")) > 0.9
    assert max(final(unlike.trials(unlike.EVERY_PAIR), "accuracy")) < 0.45


def test_vectors_collapse_only_where_links_join_the_groups():
    def ending(n_crossing):
        trial = messages.trial(messages.DEEPEST, n_crossing)
        return messages.widest_angle(messages.vectors_by_hop(trial)[-1]), *final([trial], "accuracy")

    angle, accuracy = ending(4)
    assert angle < 2 and accuracy < 0.5
    angle, accuracy = ending(0)
    assert angle > 30 and accuracy == 1


def test_the_receptive_field_and_the_sum_of_a_hop():
    figures = messages.LESSON.show(2, 0).of_node(1)
    assert [int(re.search(r"node 2: (\d+)", each)[1]) for each in figures] == [1, 3, 5]
    *terms, (goal, vote) = (re.findall(r"<td>([\d.]+)", row) for row in figures[2].split("<tr")[2:])
    weights, *vectors = np.array(terms, float).T
    assert np.array(vectors) @ weights == pytest.approx([float(goal), float(vote)], abs=0.02)


def test_the_hidden_space_gathers_only_with_training_and_with_links_inside_groups():
    def gathering(rate, inside):
        return training.gathering(training.trials(rate, inside)[0])

    assert gathering(0.01, 0.8) > training.GATHERED
    assert gathering(0.0, 0.8) < training.GATHERED
    assert gathering(0.01, 0.0) < training.GATHERED
