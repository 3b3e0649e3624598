"""Typed search on 10, 100 and 1,000 hours, beside ripgrep on their transcripts. Needs `rg`, and 5 GB of disk."""

import argparse
import csv
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))  # so that it runs as a script too

import earmark
from benchmarks.accuracy import indexed, references
from benchmarks.harness import print_table, run
from benchmarks.large_index import large_index

CLASSES = ("name", "rare", "phrase", "absent", "common")
COMMONEST = ("the", "and", "of", "to", "was", "that", "he", "with", "said", "would")
FIRST_HITS = 100
# Ends as `earmark find` does, and then says how much of its memory is its own and not the files'.
FIND = """
import atexit, re, sys
from earmark.cli.app import main
atexit.register(lambda: print(re.search(r"RssAnon:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


def terms_of(name: str) -> dict[str, str]:
    """Each term's class."""
    with (references(name) / "terms.tsv").open() as file:
        return {row["term"]: row["class"] for row in csv.DictReader(file, delimiter="\t")}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(archive: earmark.Archive, transcripts: Path, term: str, limit: int | None = None) -> list[float]:
    """Seconds for our first search, our second, and ripgrep's second."""

    def ours() -> None:
        archive.find(term, limit=limit)

    def ripgrep() -> None:
        subprocess.run(["rg", "-w", term, transcripts], stdout=subprocess.PIPE, check=False)

    first, _ = seconds(ours), ripgrep()
    return [first, seconds(ours), seconds(ripgrep)]


def first_lines(transcripts: Path, term: str) -> None:
    with subprocess.Popen(["rg", "-w", term, transcripts], stdout=subprocess.PIPE) as process:
        for _ in range(FIRST_HITS):
            process.stdout.readline()
        process.kill()


def summary(times: list[list[float]]) -> dict[str, float]:
    first, ours, theirs = np.array(times).T
    return {
        "median_ms": np.median(ours) * 1000,
        "ripgrep_ms": np.median(theirs) * 1000,
        "median_vs_ripgrep": np.median(ours / theirs),
        "p95_vs_ripgrep": np.percentile(ours / theirs, 95),
        "first_time_vs_ripgrep": np.median(first / theirs),
    }


def whole_process(index: Path) -> tuple[float, float]:
    """The least seconds for `earmark find`, and its private megabytes."""
    outcomes = [run([sys.executable, "-c", FIND, "find", "Quilter", "--index", index]) for _ in range(5)]
    return min(outcome.seconds for outcome in outcomes), int(outcomes[-1].output.split()[-1]) * 1024 / 1e6


def measure(hours: int, terms: dict[str, str]) -> dict[str, object]:
    index, transcripts = large_index(hours)
    archive = earmark.Archive(index)
    archive.find("Kawahara")
    times = {term: race(archive, transcripts, term) for term in terms}
    by_class = {kind: summary([times[term] for term in terms if terms[term] == kind]) for kind in CLASSES}
    common = [term for term in terms if terms[term] == "common"]
    for title, words in (("common", common), ("commonest", COMMONEST)):
        limited = [race(archive, transcripts, word, FIRST_HITS) for word in words]
        by_class[f"{title}, first {FIRST_HITS}"] = summary(limited)
        by_class[f"{title}, first {FIRST_HITS}, ripgrep stopped too"] = summary(
            [
                [*row[:2], seconds(lambda word=word: first_lines(transcripts, word))]
                for row, word in zip(limited, words, strict=True)
            ]
        )
    (large, megabytes), (small, _) = whole_process(index), whole_process(indexed("books"))
    opening = {"process_seconds": large, "process_vs_7_hours": large / small, "private_megabytes": megabytes}
    return {"hours": hours} | summary(list(times.values())) | opening | {"by_class": by_class}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--terms", type=int, default=200, help="how many to draw from those of `books`")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    known = terms_of("books")
    terms = {
        term: known[term] for term in np.random.default_rng(0).permutation(list(known))[: arguments.terms].tolist()
    }
    growth = [measure(hours, terms) for hours in sorted(arguments.hours)]
    by_class = [size.pop("by_class") for size in growth][-1]
    if arguments.json:
        print(json.dumps(growth[-1] | {"by_class": by_class, "growth": growth}))
    else:
        print_table(list(growth[0]), [size.values() for size in growth])
        print_table(["terms", *by_class["name"]], [[kind, *row.values()] for kind, row in by_class.items()])


if __name__ == "__main__":
    main()
