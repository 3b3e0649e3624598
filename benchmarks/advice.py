"""Predicted false alarms against those measured in `books` and `calls`, for words drawn from `voices`."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import earmark
from benchmarks.accuracy import indexed
from benchmarks.harness import EARMARK, index_afresh, print_table, run
from earmark.query.lexicon import zipf
from training import corpus
from training.reference import Reference

SCORE, WORDS, MANY = 0.05, 300, 5


def drawn_words(count: int, seed: int = 0) -> tuple[list[str], list[str]]:
    """A seeded draw of words of 3 to 9 letters, and the twenty commonest such words."""
    counts = Counter(word for clip in corpus.clips("voices") for word in clip.text.split())
    words = [word for word, _ in counts.most_common() if word.isalpha() and 3 <= len(word) <= 9]
    return np.random.default_rng(seed).permutation(sorted(words))[:count].tolist(), words[:20]


def measured(name: str, words: list[str]) -> np.ndarray:
    """Rows of false alarms, occurrences and misses."""
    reference, rows = Reference(corpus.clips("books")), []
    for word, candidates in zip(words, earmark.Archive(indexed(name)).search(words, min_score=SCORE), strict=True):
        hits = [hit for hit in candidates if hit.accepted]
        places = [(hit.file.name, (hit.start + hit.end) / 2) for hit in hits]
        verdicts, said = (
            reference.judge(word, places, np.array([hit.score for hit in hits])),
            reference.places[word].total(),
        )
        rows.append([(verdicts == 0).sum(), said, said - (verdicts == 1).sum()])
    return np.array(rows)


def predicted(words: list[str], index: Path | None) -> np.ndarray:
    """Rows of false alarms an hour, miss rate, and place in the ranking."""
    advice = earmark.advise(words, min_score=SCORE, index=index)
    rows = {one.word: [one.false_per_hour, one.miss_rate, place] for place, one in enumerate(advice)}
    return np.array([rows[word] for word in words])


def by_length_and_frequency(words: list[str], counts: np.ndarray) -> np.ndarray:
    """A quadratic in both, fitted to the very counts that it is to predict."""
    length, common = np.array(list(map(len, words))), zipf(words)
    terms = np.column_stack([length**0, length, common, length**2, common**2, length * common])
    return terms @ np.linalg.lstsq(terms, np.log1p(counts))[0]


def accuracy(seed: int) -> Iterator[list[object]]:
    words, frequent = drawn_words(WORDS, seed)
    everything = words + frequent
    found = {name: measured(name, everything) for name in ("books", "calls")}
    hours = earmark.Archive(indexed("books")).status().seconds / 3600
    general = predicted(everything, None)
    trials = [("both", "general", found["books"] + found["calls"], general, 2 * hours)]
    trials += [(name, "general", found[name], general, hours) for name in found]
    trials += [(name, "its own index", found[name], predicted(everything, indexed(name)), hours) for name in found]
    for name, background, counts, advice, length in trials:
        false, expected = counts[:WORDS, 0], advice[:WORDS, 0] * length
        ranked = counts[WORDS:, 0][advice[WORDS:, 2].argsort()]
        said, many = counts[:WORDS, 1] > 0, false >= MANY
        yield [
            name,
            background,
            np.corrcoef(np.log1p(expected), np.log1p(false))[0, 1],
            np.corrcoef(by_length_and_frequency(words, false), np.log1p(false))[0, 1],
            f"{ranked[-5:].sum() / max(1, ranked[:5].sum()):.1f}",
            f"{np.mean(np.abs(np.log2(expected[many] / false[many])) <= 1):.0%} of {many.sum()}",
            f"{advice[:WORDS, 1][said].mean():.1%}, {np.mean(counts[:WORDS, 2][said] / counts[:WORDS, 1][said]):.1%}",
        ]


def spotting() -> None:
    """Plain thresholding reports every distinct place that scores enough, though it overlap a better one."""

    def distinct(places: np.ndarray, _: np.ndarray) -> np.ndarray:
        _, firsts, rows = np.unique(places, axis=0, return_index=True, return_inverse=True)
        return firsts[rows]

    words, _ = drawn_words(WORDS)
    rows = [["one for each peak", *measured("books", words).sum(axis=0)]]
    with (
        patch("earmark.search.candidates.best_overlapping", distinct),
        patch("earmark.search.scoring.unrivalled", lambda places, _: np.arange(len(places))),
    ):
        rows.append(["plain thresholding", *measured("books", words).sum(axis=0)])
    print_table(["rule", "false alarms", "occurrences", "misses"], rows)


def cost() -> None:
    corpus.write_audio(
        audio := corpus.WORK / "inputs" / "ten-minutes.flac",
        np.concatenate([corpus.read_audio(path) for path in corpus.recordings("books")[:8]])[: 600 * 16_000],
    )
    began = time.perf_counter()
    run([*EARMARK, "advise", *drawn_words(1000)[0]])
    print(f"\n1,000 words: {time.perf_counter() - began:.1f} s. Ten minutes: {index_afresh(audio).seconds:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    others = {"spotting": spotting, "cost": cost}
    parser.add_argument("other", nargs="?", choices=others, help="measure this instead")
    arguments = parser.parse_args()
    if arguments.other:
        return others[arguments.other]()
    header = ["speech", "background", "correlation", "by length and frequency", "worst five over best five"]
    return print_table([*header, "within a factor of 2", "misses: predicted, measured"], accuracy(arguments.seed))


if __name__ == "__main__":
    main()
