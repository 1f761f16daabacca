"""What every benchmark shares: timing, memory and the form of a result."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    work: str
    measured: str
    target: str
    """Empty for a figure that is only reported."""
    met: bool
    detail: str = ""


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs, in seconds: the one least disturbed by the rest of the machine."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def processor_time(work: Callable[[], object], repeats: int = 3) -> float:
    """As `best_time`, in processor seconds of all threads. Other programs hardly change those."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def time_ratio(work: str, seconds: float, peer: str, peer_seconds: float, most: float) -> Result:
    """For work that may take `most` times the processor seconds of its peer."""
    ratio = seconds / peer_seconds
    detail = f"{seconds:.2f} and {peer_seconds:.2f} processor seconds"
    return Result(work, f"{ratio:.1f}× {peer}", f"at most {most:g}×", ratio <= most, detail)


def peak_memory(work: Callable[..., T], *args: Any) -> tuple[T, float]:
    """Run a module-level function in a fresh process. Return its result and the peak memory in GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_run_and_measure, work, *args).result()


def _run_and_measure(work: Callable[..., T], *args: Any) -> tuple[T, float]:
    result = work(*args)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9
