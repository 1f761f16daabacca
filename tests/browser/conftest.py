import re

import pytest

from benchmarks.browser import chromium, find_chromium, open_tab, server

LOCAL = "http://127.0.0.1", "file:", "blob:", "data:"


@pytest.fixture(scope="session")
def browser(unavailable):
    if not find_chromium():
        unavailable("install Chromium to run the browser tests")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def dashboard(browser):
    with server() as started:
        yield started


@pytest.fixture
def visit(browser, dashboard):
    """Open an address as a new visitor. Afterward, no tab may have crashed, shown a crash or left the machine."""
    pages, faults, logged = [], [], len(dashboard.output())

    def watch(page):
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.url.startswith(LOCAL) or faults.append(request.url))

    yield lambda path="", **options: open_tab(
        browser, path if "://" in path else f"{dashboard.url}/{path}", prepare=watch, **options
    )
    crashes = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.close()
    assert not re.search("Traceback|Error", dashboard.output()[logged:]), dashboard.output()[logged:]
    assert not faults and not crashes
