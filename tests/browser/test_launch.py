import sys
import time

from benchmarks.browser import PATIENCE, open_tab, server


def test_the_command_opens_a_browser_at_its_address_and_shows_no_advertisement(browser, tmp_path, monkeypatch):
    opened, script = tmp_path / "opened", tmp_path / "browser.py"
    script.write_text(f"import pathlib, sys; pathlib.Path({str(opened)!r}).write_text(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {script} %s")
    (tmp_path / ".codex").mkdir()  # Streamlit advertises where it finds the folder of a coding assistant
    monkeypatch.setenv("HOME", str(tmp_path))
    with server([sys.executable, "-m", "mlviz"], headless=False) as started:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.1)
        with open_tab(browser, f"{started.url}/sandbox") as page:
            assert not page.get_by_test_id("stSkillsNudge").count()
    assert opened.read_text() == f"{started.url}/"
