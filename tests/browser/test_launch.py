import sys
import time

from benchmarks.browser import PATIENCE, server


def test_the_command_opens_a_browser_at_its_address(browser, tmp_path, monkeypatch):
    opened, script = tmp_path / "opened", tmp_path / "browser.py"
    script.write_text(f"import pathlib, sys; pathlib.Path({str(opened)!r}).write_text(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {script} %s")
    with server([sys.executable, "-m", "mlviz"], headless=False) as started:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.1)
    assert opened.read_text() == f"{started.url}/"
