"""What the postings lose against the exhaustive scan, what they gain for spoken examples, and false hits at size."""

import argparse
import json
from collections.abc import Iterable, Iterator

import numpy as np

import earmark
from benchmarks.accuracy import indexed, references
from benchmarks.harness import print_table, score
from benchmarks.large_index import large_index
from benchmarks.scale import seconds, terms_of
from benchmarks.spoken import examples_of
from earmark.query.clip import parse_clip
from earmark.query.options import Narrowing
from earmark.query.reading import Reading
from earmark.search.scoring import LikeOptions
from earmark.search.searcher import Searcher
from earmark.store import postings_file
from earmark.store.catalogue import Catalogue

Rows = Iterator[list[object]]
EXAMPLES = 20
STRONG = 0.5


def scored(name: str, answers: Iterable[Iterable[earmark.Hit]], mode: str = "terms") -> dict[str, float]:
    fields = ("query", "start", "end", "score", "accepted")
    rows = ({"file": hit.file.name} | {key: getattr(hit, key) for key in fields} for hits in answers for hit in hits)
    return score(references(name), "\n".join(map(json.dumps, rows)), mode)["all"]


def found(searcher: Searcher, terms: Iterable[str], min_score: float | None = None) -> Iterator[list[earmark.Hit]]:
    answers = searcher.find_each(list(map(Reading().read, terms)), Narrowing(min_score))
    return ([hit for hits in batches for hit in hits] for batches in answers)


def typed(hours: int) -> Rows:
    """In the large index only the original of `books` has references, and a fixed line stands in for acceptance."""
    for name in ("books", "calls"):
        snapshot = Catalogue(indexed(name)).snapshot()
        values = [scored(name, found(Searcher(snapshot, scan=scan), terms_of(name)))["atwv"] for scan in (True, False)]
        for file in snapshot.parts:  # so small an index has none otherwise
            postings_file.path_of(file.path).unlink()
        yield [f"ATWV, `{name}`", *(f"{value:.4f}" for value in values)]
    snapshot = Catalogue(indexed("books")).snapshot()
    scanned = scored("books", found(Searcher(snapshot, scan=True), terms_of("books"), STRONG))
    answers = found(Searcher(Catalogue(large_index(hours)[0]).snapshot()), terms_of("books"), STRONG)
    posted = scored("books", ([hit for hit in hits if hit.file.parent.name == "books"] for hits in answers))
    yield [f"ATWV at {STRONG}, `books` within {hours} hours", f"{scanned['atwv']:.4f}", f"{posted['atwv']:.4f}"]


def spoken(hours: int) -> Rows:
    index, _ = large_index(hours)
    searchers = [Searcher(Catalogue(index).snapshot(), scan=scan) for scan in (True, False)]
    for name in ("arabic", "voices"):
        paths = np.random.default_rng(0).permutation(list(examples_of(name)))[:EXAMPLES]
        clips = [parse_clip(path) for path in paths]
        examples = list(map(earmark.Archive(index)._examples(clips, None), clips))
        precisions, times = [], []
        for searcher in searchers:
            list(searcher.like_each([examples[:1]], LikeOptions()))
            answers: list[list[earmark.Likeness]] = []
            times.append(
                np.median(
                    [
                        seconds(lambda e=e, s=searcher, a=answers: a.extend(s.like_each([[e]], LikeOptions())))
                        for e in examples
                    ]
                )
            )
            # The scorer averages over all of the set's examples.
            precisions.append(scored(name, answers, "examples")["map"] * len(examples_of(name)) / len(examples))
        yield [f"mean average precision, {len(examples)} examples of `{name}` in {hours} hours", *precisions]
        yield ["median seconds for one of them", *times]


def false_hits(hours: int) -> Rows:
    """In 300 hours. A false hit in a repeated lattice is repeated with it."""
    index, _ = large_index(hours)
    files = [known.entry.file for known in Catalogue(index).files()]
    chosen = [file for file in files if file.parent.name == "copies"][:300]
    absent = [term for term, kind in terms_of("books").items() if kind == "absent"][:200]
    answers = list(earmark.Archive(index).search(absent, *chosen))
    counts = [np.mean([sum(map(is_in, hits)) for hits in answers]) for is_in in (is_strong, is_accepted)]
    yield [f"false hits a term, 200 absent terms in {len(chosen)} hours: all of {STRONG} or more; accepted", *counts]


def is_strong(hit: earmark.Hit) -> bool:
    return hit.score >= STRONG


def is_accepted(hit: earmark.Hit) -> bool:
    return hit.accepted


def main() -> None:
    trials = {trial.__name__: trial for trial in (typed, spoken, false_hits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    parser.add_argument("--hours", type=int, default=1000)
    arguments = parser.parse_args()
    print_table(
        ["measure", "scan", "postings"], (row for name in arguments.trials for row in trials[name](arguments.hours))
    )


if __name__ == "__main__":
    main()
