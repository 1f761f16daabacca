"""The address is the state."""

from benchmarks.browser import control, move_slider, settle, slider_value
from tests.browser.actions import Graph, cells, go_to


def entries(page):
    return page.evaluate("history.length")


def test_back_and_forward_restore_each_gesture(visit):
    page = visit("?data=airlines&beta=0.7")
    opened, figures, n_entries = page.url, cells(page, "scoreboard"), entries(page)
    move_slider(page, "beta", 0.2)
    moved = page.url
    go_to(page, "Edge clusters")
    assert entries(page) == n_entries + 2 and page.url.endswith("edge_clusters?data=airlines&beta=0.2")
    for travel, address, beta in (
        (page.go_back, moved, 0.2),
        (page.go_back, opened, 0.7),
        (page.go_forward, moved, 0.2),
    ):
        travel()
        settle(page)
        assert (page.url, slider_value(page, "beta")) == (address, beta)
        assert (cells(page, "scoreboard") == figures) == (beta == 0.7)


def test_a_bare_address_names_its_data_without_another_entry(visit):
    page = visit()
    page.wait_for_url("**/?data=world")
    page.go_back()
    assert page.url == "about:blank"


def test_the_sample_survives_a_change_of_page(visit):
    page = go_to(visit("?data=airlines&sample=ego+network&center_search=Boise"), "Edge clusters")
    drawn = Graph(page).read("[...scene.atlas.nodes]")
    move_slider(page, "n_clusters", 0.1)
    assert "center_search=Boise" in page.url and Graph(page).read("[...scene.atlas.nodes]") == drawn
    assert control(page, "sample").get_by_role("combobox").input_value() == "ego network"


def test_the_address_alone_gives_the_view(visit):
    """Whatever the tab has shown before, an address shows what it shows to a new visitor."""
    page = visit("neighborhoods?data=synthetic")
    first = control(page, "an_row").get_by_role("combobox").input_value()
    address = f"{page.url}&description=attributes"
    page.evaluate("address => history.pushState(null, '', address)", address)
    page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
    shown = [control(tab, "an_row").get_by_role("combobox").input_value() for tab in (settle(page), visit(address))]
    assert shown[0] == shown[1] != first
