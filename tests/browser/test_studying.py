"""The Edge clusters and Neighborhoods pages."""

from playwright.sync_api import expect

from benchmarks.browser import move_slider
from tests.browser.actions import Graph, cells, enter, press, select, switch


def test_clusters_change_and_the_layout_stays(visit):
    page = visit("edge_clusters?data=films&scope=Cluster+the+sample")
    graph = Graph(page)
    positions, picture = graph.read("[...scene.atlas.positions]"), graph.pixels()
    assert len(positions) == 2 * 95 and graph.read("scene.entries.length") == 10
    move_slider(page, "sample_clusters", 0.1)
    fewer = graph.pixels()
    switch(page, "scope", "Whole graph's clusters")
    assert graph.read("[...scene.atlas.positions]") == positions and len({picture, fewer, graph.pixels()}) == 3
    graph.click(0)
    expect(page.get_by_text("1. Its")).to_be_visible()
    node, cluster = page.locator(".mlviz-name").all()
    expect(node).to_have_text(graph.read("scene.atlas.names[0]"))
    name = graph.read("scene.entries[1].name")
    press(page, name, graph.root)
    expect(cluster).to_contain_text(name.partition(" · ")[2])


def test_a_newcomer_finds_what_the_clusters_are_worth(visit):
    page = visit("edge_clusters")
    graph = Graph(page)
    gains = {heading: row[-1] for heading, row in cells(page, "worth").items()}
    assert float(gains["Cosine"]) > 4 > 2 > float(gains["Histogram intersection (paper)"])
    n_flipped = "scene.panels[0].frames[0].changes.filter(Boolean).length"
    before = graph.read(n_flipped)
    select(page, "feature_similarity", "Cosine")
    assert graph.read(n_flipped) > 3 * before > 0
    press(page, graph.read("scene.entries[0].name"), graph.root)
    assert graph.read("scene.panels.map(({ title }) => title)")[1:] == ["True causes"]


def test_an_ego_network_is_found_by_name_and_drops_the_earlier_pick(visit):
    page = visit("edge_clusters?data=films")
    graph = Graph(page)
    graph.click(0)
    earlier = graph.read("scene.atlas.names[0]")
    enter(select(page, "sample", "ego network"), "center_search", "blade runner")
    assert graph.read("scene.atlas.names[player.network.placeOf(scene.center)]").startswith("Blade Runner")
    assert earlier not in graph.read("scene.atlas.names")


def test_lambda_shrinks_a_neighborhood(visit):
    page = visit("neighborhoods?data=films")

    def size():
        return int(page.get_by_role("heading", name="Adaptive neighborhood").inner_text().split()[2])

    before = size()
    move_slider(page, "lam", 1)
    assert size() < before
    expect(switch(page, "neighborhoods", "Two subspaces").get_by_text("on the query's own line")).to_be_visible()
