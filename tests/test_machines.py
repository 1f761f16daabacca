"""The command as a process, on machines unlike the developer's."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from mlviz.core.locations import APP_FOLDER

pytestmark = pytest.mark.slow

MLVIZ = sys.executable, "-m", "mlviz"


def test_help_does_not_import_the_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *MLVIZ[1:], "--help"], capture_output=True, text=True)
    assert "Label the unknown nodes" in done.stdout and "numpy" not in done.stderr


def test_a_bare_import_reaches_the_modules():
    program = "import mlviz; print(mlviz.DataError, mlviz.io.read, mlviz.methods.inputs, 'load' in dir(mlviz))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("True\n")


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C to a whole console")
def test_ctrl_c_ends_work_that_python_cannot_interrupt(tmp_path):
    (tmp_path / "busy.py").write_text("import itertools\nprint(flush=True)\nany(itertools.repeat(0))\n")
    with subprocess.Popen(
        [*MLVIZ, "--plugin", tmp_path / "busy.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30)[1], process.returncode) == (b"", -signal.SIGINT)
        finally:
            process.kill()


def test_a_narrow_code_page_and_no_folder_for_compiled_code():
    # With only the locator for notebooks, Numba finds no place for its cache, as on a read-only disk.
    machine = {"PYTHONIOENCODING": "cp1252", "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    words = "evaluate", "toy", "--method=prior", "--folds=2"
    assert "↑" in subprocess.check_output([*MLVIZ, *words], env=os.environ | machine).decode()


def test_no_outside_service_is_asked_for_the_address(monkeypatch):
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    import app  # noqa: F401

    monkeypatch.setattr("requests.get", request := Mock())
    monkeypatch.setattr("streamlit.net_util.get_internal_ip", internal := Mock(return_value="127.0.0.1"))
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert (internal.call_count, request.call_count) == (1, 0)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["mlviz", "--address=0.0.0.0", "--no-browser"], "192.0.2.7"),
        (["streamlit", "run", "app.py", "--server.address=0.0.0.0", "--server.headless=true"], "localhost"),
    ],
)
def test_nor_to_print_it(command, shown):
    program = f"""if True:
        import runpy, sys, requests, streamlit.net_util, streamlit.web.bootstrap as server
        requests.get = lambda *_, **__: sys.exit("asked")
        streamlit.net_util.get_internal_ip = lambda: "192.0.2.7"
        server.run = server.run_asgi_app = lambda *_, **__: server._print_url(False)
        sys.argv = {command}
        runpy.run_module(sys.argv[0], run_name="__main__")
    """
    assert f"http://{shown}:" in subprocess.check_output([sys.executable, "-c", program], cwd=APP_FOLDER, text=True)


@pytest.mark.parametrize("flag", ["--out", "--journal", "--save-settings"])
def test_outputs_are_checked_before_the_data_is_read(flag, run_cli):
    code, _, errors = run_cli("sweep", "absent.csv", "--vary=beta", flag, Path("nofolder", "g.csv"))
    assert code == 1 and "g.csv: there is no folder" in errors


def test_the_journal_outlives_a_failed_write(run_cli, monkeypatch):
    words = "sweep", "toy", "--vary=beta=0.2,0.8", "--folds=2", "--out=g.csv"
    with monkeypatch.context() as patch:
        opening, full = Path.open, Mock(side_effect=OSError(28, "No space left on device"))

        def open_unless_draft(path, *args, **options):
            return (full if path.suffix == ".tmp" else opening)(path, *args, **options)

        patch.setattr(Path, "open", open_unless_draft)
        assert "g.csv: No space left" in run_cli(*words)[2]
    assert "Resuming" in run_cli(*words)[2] and "Resuming" not in run_cli(*words)[2]
