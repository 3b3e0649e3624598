"""Typed search at default settings on the four test sets, by the independent scorer. Indexes are kept between runs."""

import argparse
import json
import runpy
from collections import defaultdict
from pathlib import Path

import numpy as np

import earmark
from benchmarks.harness import find_terms, megabytes, print_table, score
from earmark.indexing.indexer import update
from earmark.indexing.options import IndexOptions
from earmark.store.catalogue import Catalogue
from training import corpus, derived

SETS = ("books", "voices", "learners", "calls")
BANDS = (0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0)


def references(name: str) -> Path:
    return corpus.DATA / "speech" / ("books" if name == "calls" else name)


def indexed(name: str, *, tuned: bool = True) -> Path:
    audio = derived.calls() if name == "calls" else references(name) / "audio"
    catalogue = Catalogue(corpus.WORK / f"index-{name}{'' if tuned else '-untuned'}")
    update(catalogue, [audio.resolve()], IndexOptions() if tuned else IndexOptions(tuning=None))
    return catalogue.folder


def reliability(name: str, hits: str) -> list[str]:
    """For each band of scores, the share of its hits that the scorer judges right."""
    scorer = runpy.run_path(str(corpus.DATA / "score"))
    judged = []

    class Watched(scorer["Reference"]):
        def judge(self, *arguments: object) -> list:
            verdicts = super().judge(*arguments)
            judged.extend((hit["score"], right) for hit, right in verdicts)
            return verdicts

    scorer["score_terms"](references(name), Watched(references(name)), list(map(json.loads, hits.splitlines())))
    by_band = defaultdict(list)
    for value, right in judged:
        by_band[np.searchsorted(BANDS[1:-1], value, "right")].append(right)
    return [f"{np.mean(by_band[band]):.3f}" for band in range(len(BANDS) - 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--untuned", action="store_true", help="also score the plain int8 encoder")
    arguments = parser.parse_args()
    rows, bands = [], []
    for name in arguments.sets:
        for tuned in (True, False)[: 1 + arguments.untuned]:
            hits = find_terms(index := indexed(name, tuned=tuned), references(name))
            report = score(references(name), hits)
            by_class = [report.get(kind, {}).get("atwv", "") for kind in ("name", "rare", "common", "phrase")]
            overall = [f"{report['all']['atwv']:.4f}", *by_class, report["all"]["precision"]]
            size = f"{megabytes(index) * 3600 / earmark.Archive(index).status().seconds:.2f}"
            rows.append([name + ", untuned" * (not tuned), *overall, report["absent"]["false_per_query_hour"], size])
            bands += [[name, *reliability(name, hits)]] * tuned
    header = ["set", "ATWV", "names", "rare", "common", "phrases", "precision", "absent: false an hour"]
    print_table([*header, "index MB an hour"], rows)
    print_table(["share right, for scores from", *map(str, BANDS[:-1])], bands)


if __name__ == "__main__":
    main()
