"""What the Playground claims beside its figures."""

from playwright.sync_api import expect


def test_only_a_lead_that_other_known_nodes_show_turns_bold(visit):
    page = visit("?data=world&seed=7")
    expect(page.get_by_text("Bold: a lead that holds over 10 other draws")).to_be_visible()
    figures = page.locator(".scoreboard tbody tr").first.locator("td")
    assert figures.evaluate_all("cells => cells.map(cell => cell.className)") == ["", "", "strong", ""]


def test_a_collapse_is_explained_beside_the_curve(visit):
    expect(visit("?data=world&show=cdRN").locator(".collapse")).to_contain_text("0.705 at step 2 to 0.424 at step 10")
