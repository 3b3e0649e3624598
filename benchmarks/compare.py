"""Earmark beside what users would otherwise do, on the same chapters of `books`, in one run.

Earmark's time is that of its whole process. A peer's leaves out its imports and the loading of its model.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peers, transcript_search
from benchmarks.harness import EARMARK, find_terms, index_afresh, megabytes, print_table, run, score
from training import corpus
from training.reference import Reference

BOOKS = corpus.DATA / "speech" / "books"
HEADER = ["system", "× real time", "Earmark is faster by", "peak MB", "index MB an hour", "ATWV", "names", "rare"]
HEADER += ["common", "phrases", "absent: false an hour"]


@dataclass(frozen=True)
class Part:
    """A speech set made of some of the chapters, with the terms that are spoken in them and the absent ones."""

    folder: Path
    seconds: float
    reference: Reference
    terms: list[str]


def take_part(folder: Path, every: int) -> Part:
    (folder / "audio").mkdir()
    names = {Path(shutil.copy(path, folder / "audio")).name for path in corpus.recordings("books")[::every]}
    clips = [clip for clip in corpus.clips("books") if clip.file in names]
    reference = Reference(clips)

    def keep_rows(table: str, wanted: set[str]) -> list[str]:
        header, *rows = (BOOKS / table).read_text().splitlines(keepends=True)
        rows = [row for row in rows if row.split("\t")[0] in wanted or row.endswith("\tabsent\n")]
        (folder / table).write_text("".join([header, *rows]))
        return [row.split("\t")[0] for row in rows]

    keep_rows("segments.tsv", names)
    terms = keep_rows("terms.tsv", set(reference.places))
    (folder / "terms.txt").write_text("\n".join(terms))
    return Part(folder, sum({clip.file: clip.end for clip in clips}.values()), reference, terms)


def accuracy(part: Part, *settings: str) -> list[float]:
    report = max((score(part.folder, hits) for hits in settings), key=lambda report: report["all"]["atwv"])
    values = [report[kind]["atwv"] for kind in ("all", "name", "rare", "common", "phrase")]
    return [*values, report["absent"]["false_per_query_hour"]]


def compare(part: Part, names: list[str]) -> Iterator[list[object]]:
    hours, index = part.seconds / 3600, part.folder / "index"
    ours = run([*EARMARK, "index", part.folder / "audio", "--index", index])
    costs = [f"{part.seconds / ours.seconds:.1f}", "", round(ours.peak_megabytes), f"{megabytes(index) / hours:.2f}"]
    yield ["Earmark", *costs, *accuracy(part, find_terms(index, part.folder))]
    for name in names:
        outcome = run(
            [sys.executable, "-m", "benchmarks.peers", name, part.folder / "audio", part.folder / "terms.txt"]
        )
        seconds, heard = json.loads(outcome.output).values()
        costs = [f"{part.seconds / seconds:.1f}", f"{seconds / ours.seconds:.2f}", round(outcome.peak_megabytes)]
        if name == "pocketsphinx":
            found, row = transcript_search.spotted_candidates(heard), [name, *costs, "none"]
        else:
            found, row = transcript_search.fuzzy_candidates(heard, part.terms), [f"{name}, fuzzy", "", "", "", ""]
            size = sum(
                len(f"{start:.2f} {end:.2f} {text}\n") for words in heard.values() for text, start, end, _ in words
            )
            yield [
                f"{name}, exact",
                *costs,
                f"{size / 1e6 / hours:.2f}",
                *accuracy(part, transcript_search.exact_hits(found)),
            ]
        yield [*row, *accuracy(part, *transcript_search.calibrated_hits(found, part.reference, part.seconds))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=4, help="use every Nth chapter against transformers")
    parser.add_argument("--slow-every", type=int, default=16, help="and every Nth against the slow peers")
    arguments = parser.parse_args()
    for size in ("base", "small"):
        peers.whisper_folder(size)
    index_afresh(corpus.ROOT / "examples" / "recordings")  # builds the model, which is done once
    tiers = {"transformers": arguments.every, "whisper-base whisper-small pocketsphinx": arguments.slow_every}
    for names, every in tiers.items():
        with tempfile.TemporaryDirectory() as folder:
            part = take_part(Path(folder), every)
            print(f"\nOne chapter in {every}: {part.seconds / 3600:.2f} hours, {len(part.terms)} terms")
            print_table(HEADER, compare(part, names.split()))


if __name__ == "__main__":
    main()
