"""`python -m benchmarks [NAME ...]` runs every benchmark, or the named ones, and fails on a missed target."""

import importlib
import sys
from pathlib import Path


def main(names: list[str]) -> int:
    available = sorted(
        path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "\ndef measure(" in path.read_text("utf-8")
    )
    if unknown := set(names) - set(available):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(available)}.")
    print("| Work | Measured | Target | Met | Detail |\n|---|---|---|---|---|")
    missed = 0
    for name in names or available:
        for result in importlib.import_module(f"benchmarks.{name}").measure():
            met = ("yes" if result.met else "NO") if result.target else ""
            cells = result.work, result.measured, result.target, met, result.detail
            print("|", " | ".join(cells), "|", flush=True)
            missed += not result.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
