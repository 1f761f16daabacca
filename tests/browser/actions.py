"""What a visitor does, in the tests' words."""

from pathlib import Path

from playwright.sync_api import expect

from benchmarks.browser import PATIENCE, control, settle

expect.set_options(timeout=PATIENCE // 3)


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name).locator("visible=true").first.click()
    return settle(page)


def switch(page, key, option):
    control(page, key).get_by_text(option, exact=True).click()
    return settle(page)


def select(page, key, option):
    box = control(page, key).get_by_role("combobox")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    return settle(page)


def enter(page, key, text):
    control(page, key).get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
    return settle(page)


def unfold(page, label):
    page.get_by_text(label, exact=True).first.click()
    return settle(page)


def go_to(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page).to_have_title(f"{title} · mlviz")
    return settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).locator("visible=true").first.click()
    return Path(started.value.path()).read_bytes()


def upload(page, key, path):
    control(page, key).locator("input[type=file]").set_input_files(path)
    return settle(page)


def offer(page, links, labels=None):
    upload(switch(page, "source", "Upload"), "upload_source", links)
    return upload(page, "upload_labels", labels) if labels else page


def name_shown(page):
    return page.locator(".mlviz-name").first.inner_text()


def at_desk(page, keys):
    """Press the keys, the last of which brings another node. Return the name of the one that was there."""
    before = name_shown(page)
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.locator(".desk .mlviz-name")).not_to_have_text(before)
    settle(page)
    return before


def cells(page, table):
    """One of the dashboard's own tables, as a row heading's list of cells."""
    rows = page.locator(f"table.{table} tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")
    return {heading: rest for heading, *rest in rows}


def click_row(page, row, height=35):
    grid = page.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 35 + height * (row + 0.5))
    page.mouse.click(box["x"] + 60, box["y"] + 35 + height * (row + 0.5), delay=50)
    return settle(page)


class Graph:
    """The graph player on a page."""

    def __init__(self, page):
        self.page, self.root = page, page.locator(".player").first
        self.canvas = self.root.locator("canvas")

    def read(self, expression):
        return self.root.evaluate(f"({{ player, player: {{ scene, view, camera, timeline }} }}) => {expression}")

    def pixels(self):
        return self.canvas.evaluate("canvas => canvas.toDataURL()")

    def point(self, position):
        """Where a position, or a drawn node, is in the window."""
        self.canvas.scroll_into_view_if_needed()
        x, y = self.root.evaluate(
            "({ player }, at) => player.viewports()[0].toPixels(Array.isArray(at) ? at : player.network.position(at))",
            position,
        )
        box = self.canvas.bounding_box()
        return box["x"] + x, box["y"] + y

    def click(self, position):
        self.page.mouse.click(*self.point(position))
        settle(self.page)

    def drag(self, start, end):
        self.page.mouse.move(*self.point(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(end), steps=4)
        self.page.mouse.up()
        settle(self.page)

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).first.click()
        settle(self.page)

    def scrub(self, step):
        self.root.get_by_role("slider").fill(str(step))
        settle(self.page)

    def hidden_node(self):
        """The drawn node with the most links whose labels the methods were not told."""
        return self.read("scene.atlas.ranking.find((place) => !scene.known[place])")
