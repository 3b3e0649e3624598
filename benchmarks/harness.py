"""What the benchmarks share: timing a process, scoring hits with the independent scorer, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from training import corpus

EARMARK = [sys.executable, "-m", "earmark"]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_megabytes: float
    output: str


def run(command: Sequence[object], cores: int | None = None) -> Outcome:
    """Time a whole process, on the first `cores` cores if given. Linux only."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time forks from a small process. A child of this one would inherit its peak memory.
        wrapper = ["taskset", "-c", ",".join(map(str, allowed)), "time", "-q", "-f", "%M", "-o", usage.name]
        began = time.perf_counter()
        done = subprocess.run([*wrapper, *map(str, command)], capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)
        return Outcome(seconds, int(usage.read()) * 1024 / 1e6, done.stdout)


def index_afresh(path: Path, cores: int | None = None) -> Outcome:
    with tempfile.TemporaryDirectory() as index:
        return run([*EARMARK, "index", path, "--index", index], cores)


def find_terms(index: Path, speech_set: Path, *paths: Path) -> str:
    return run([*EARMARK, "find", "-f", speech_set / "terms.txt", *paths, "--all", "--json", "--index", index]).output


def score(speech_set: Path, hits: str, mode: str = "terms") -> dict[str, dict[str, float]]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(hits)
        file.flush()
        return json.loads(run([sys.executable, corpus.DATA / "score", mode, speech_set, file.name]).output)


def average_precision(right: np.ndarray, occurrences: int) -> float:
    """`right` is for each hit, best first."""
    return float((right.cumsum() / np.arange(1, len(right) + 1))[right].sum() / occurrences)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
