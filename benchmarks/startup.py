"""How soon the command line answers."""

import subprocess
import sys
from functools import partial

from benchmarks.harness import Result, best_time

MOST = 4


def measure() -> list[Result]:
    own, typer = (
        best_time(partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True), 10)
        for words in (["-m", "mlviz", "--help"], ["-c", "import typer"])
    )
    measured = f"{own / typer:.1f}× importing Typer"
    return [Result("mlviz --help", measured, f"at most {MOST}×", own <= MOST * typer, f"{own:.2f} s")]
