"""Builds an index of any number of hours, with its transcripts, by repeating real lattices with perturbation.

It holds `books` once as it is, and from 100 hours up `voices` and `arabic` too. The rest is hour-long recordings cut
from copies of `books`, `calls` and `learners`. In a copy, half of each rare word is replaced by that half of another,
in all three streams, so that rare terms stay rare and the vocabulary grows. Posteriors and codes are jittered.
"""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, cycle, islice
from pathlib import Path

import numpy as np

import earmark
from benchmarks.accuracy import indexed
from earmark.lattice import Lattice
from earmark.phones import PHONES, SLOTS_PER_FRAME
from earmark.query.lexicon import zipf
from earmark.records import FRAME_SECONDS, Source
from earmark.search.shelf import open_shelves
from earmark.store.catalogue import Catalogue, Stamp
from earmark.store.segment import Segment
from earmark.store.writer import Part, open_writer
from earmark.streams import STEPS_PER_FRAME, Run, Streams
from training import corpus

HOUR_FRAMES = round(3600 / FRAME_SECONDS)
HOURS_A_SEGMENT = 11
RARE_ZIPF, RARE_COUNT = 3.5, 2
WORDS_A_LINE = 12

Recordings = list[tuple[str, list[Run]]]


class Original:
    def __init__(self, name: str) -> None:
        snapshot = Catalogue(indexed(name)).snapshot()
        names = {known.recording: f"{name}/{known.entry.file.name}" for known in snapshot.files}
        runs = [(one.recording, segment.run(one)) for segment in snapshot.segments for one in segment.extents]
        self.recordings = [(file, [run for its, run in runs if its == recording]) for recording, file in names.items()]
        self.pieces = snapshot.pieces
        (shelf,) = open_shelves([Segment.holding(name, [run for _, run in runs])], self.pieces)
        self.streams, words = shelf.segment.streams, shelf.text.split()
        counts = Counter(words)
        _, firsts, lasts = shelf.path.places[(zipf(words) < RARE_ZIPF) | [counts[one] <= RARE_COUNT for one in words]].T
        ends = np.minimum(lasts + 2, np.append(firsts[1:], len(self.streams)))
        self._rare = np.column_stack([firsts, np.maximum(firsts + 1, (firsts + lasts + 1) // 2), ends])

    def copy(self, random: np.random.Generator) -> Streams:
        # A word of one piece has no second half to lose.
        halves = random.integers(2, size=len(self._rare)) * (self._rare[:, 2] - self._rare[:, 0] > 3)
        rows, halves = np.arange(len(halves))[:, None], halves[:, None] + [0, 1]
        lost, given = self._rare[rows, halves], random.permutation(self._rare)[rows, halves]
        edges = np.column_stack([lost[:, 0], given, lost[:, 1]]).ravel()
        frames = ranges(*np.concatenate([[0], edges, [len(self.streams)]]).reshape(-1, 2).T)
        slots = (frames[:, None] * SLOTS_PER_FRAME + np.arange(SLOTS_PER_FRAME)).ravel()
        codes = self.streams.codes.view(np.uint64)[frames]
        one_bit_in_16 = np.bitwise_and.reduce(random.integers(2**64, size=(4, *codes.shape), dtype=np.uint64))
        codes ^= one_bit_in_16 * (codes[:, :1] != 0)
        pieces, phones = jittered(self.streams.pieces, frames, random), jittered(self.streams.phones, slots, random)
        return Streams(pieces, phones, codes.view(np.uint8), self.streams.levels[frames])


def ranges(firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    lengths = ends - firsts
    return (ends - lengths.cumsum()).repeat(lengths) + np.arange(lengths.sum())


def jittered(lattice: Lattice, steps: np.ndarray, random: np.random.Generator) -> Lattice:
    entries = ranges(lattice.offsets[steps], lattice.offsets[steps + 1])
    scales = random.uniform(0.9, 1.1, len(steps)).astype(np.float32).repeat(lattice.counts[steps])
    costs = np.rint(lattice.costs[entries] * scales).clip(max=255).astype(np.uint8)
    return Lattice(lattice.counts[steps], lattice.symbols[entries], costs)


def copied_hours(sets: Sequence[str]) -> Iterator[list[Run]]:
    random = np.random.default_rng(0)
    for original in cycle([Original(name) for name in sets]):
        streams = original.copy(random)
        for first in range(0, len(streams) - HOUR_FRAMES, HOUR_FRAMES):
            yield [Run(Source(0, None), 0, streams.frames(first, first + HOUR_FRAMES))]


def large_index(hours: int, *, books_only: bool = False) -> tuple[Path, Path]:
    """The index and the folder of transcripts, kept in the work folder. `books_only` spares indexing the other sets."""
    folder = corpus.WORK / f"{'books-' * books_only}hours-{hours}"
    if not folder.exists():
        shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
        write(draft, hours, books_only)
        draft.rename(folder)
    earmark.Archive(folder / "index").add()
    return folder / "index", folder / "transcripts"


def write(folder: Path, hours: int, books_only: bool) -> None:
    originals = [Original(name) for name in ("books", "voices", "arabic")[: 1 if hours < 100 or books_only else 3]]
    copied = copied_hours(("books", "calls", "learners")[: 1 if books_only else 3])
    real = [recording for original in originals for recording in original.recordings]
    missing = round(hours - sum(len(original.streams) for original in originals) / HOUR_FRAMES)
    copies = ((f"copies/{number:04}.opus", runs) for number, runs in enumerate(islice(copied, missing)))
    catalogue, pieces = Catalogue(folder / "index"), originals[0].pieces
    with open_writer(catalogue, lambda _: None) as writer:
        writer.keep_inventories({"pieces": pieces, "phones": [*PHONES, ""]}, catalogue.code_weights())

        def publish(recordings: Recordings) -> None:
            parts = [
                Part(name, seconds=runs[-1].end_frame * FRAME_SECONDS, resume_frame=None, runs=runs)
                for name, runs in recordings
            ]
            files = [(folder / name, Stamp(0, 0), name) for name, _ in recordings]
            writer.publish(parts, files, dict.fromkeys(STEPS_PER_FRAME, "repeated"))
            for name, runs in recordings:
                (shelf,) = open_shelves([Segment.holding(name, runs)], pieces)
                path = folder / "transcripts" / f"{name.replace('/', '-')}.txt"
                path.parent.mkdir(exist_ok=True)
                path.write_text(
                    "".join(f"{' '.join(line)}\n" for line in batched(shelf.text.split(), WORDS_A_LINE, strict=False))
                )

        publish(real)
        for recordings in batched(copies, HOURS_A_SEGMENT, strict=False):
            publish(list(recordings))
