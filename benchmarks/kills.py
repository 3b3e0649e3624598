"""Kills a writer at random moments, and fills its disk, while a reader searches. Needs `fork`.

    python -m benchmarks.kills [--kills 200] [--seed 0] [--small-disk DIR]

In each round an archive grows, is rearranged, and is pruned. Each step is run again until it ends by itself. Each kill
is aimed at one kind of work, chosen at random, since most of a step's time goes to reading. A full disk is a limit on
the size of files or, with `--small-disk`, that folder's file system, filled for real.
"""

import argparse
import itertools
import mmap
import os
import random
import resource
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from pathlib import Path

import earmark
from benchmarks.harness import print_table
from benchmarks.rehearsal import TERMS, Child, add, record, remember_the_model
from earmark.store.catalogue import Catalogue
from earmark.store.writer import Writer

_FILES = 10
_CHANGED, _DELETED = "2.wav", ("0.wav", "4.wav", "7.wav")
_FULL_DISK_SHARE = 0.2
_PLACES = {
    "publish": "publishing",
    "merge": "merging",
    "drop_orphans": "erasing what was pruned or replaced",
    "relink": "relinking or removing names",
    "note": "noting files",
}
_ELSEWHERE = "opening, listing or decoding"

Hits = dict[str, list[tuple]]


class Whereabouts:
    """Which method of the writer a child is in, in memory that outlives it."""

    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, 1)
        for number, name in enumerate(_PLACES, 1):
            setattr(Writer, name, self._telling(getattr(Writer, name), number))

    def _telling(self, method: Callable, number: int) -> Callable:
        @wraps(method)
        def told(*arguments):
            self._shared[0] = number
            try:
                return method(*arguments)
            finally:
                self._shared[0] = 0

        return told

    def now(self) -> str:
        return [_ELSEWHERE, *_PLACES.values()][self._shared[0]]

    def take(self) -> str:
        place, self._shared[0] = self.now(), 0
        return place


def steps(media: Path) -> Iterator[Callable[[earmark.Archive], object]]:
    """Changes the files, and then yields what brings the index up to date."""
    for number in range(_FILES):
        record(media / ("old" if number % 2 else "stays") / f"{number}.wav", number)
    yield lambda archive: add(archive, media)
    (media / "old").rename(media / "new")
    record(media / "stays" / _CHANGED, 1)
    for number in range(_FILES, _FILES + 3):
        record(media / "stays" / f"{number}.wav", number + 2)
    yield lambda archive: add(archive, media)
    for name in _DELETED:
        next(media.glob(f"*/{name}")).unlink()
    yield lambda archive: archive.prune(media)


def finished(archive: earmark.Archive) -> Hits:
    """The hits of each file that is wholly indexed, from one snapshot. It asserts that nothing is doubled."""
    if not archive.status().entries:
        return {}
    search, hits = archive.search(TERMS, min_score=0.5), defaultdict(list)
    for hit in itertools.chain.from_iterable(search):
        hits[hit.file.name].append((hit.query, hit.start, hit.end, hit.score))
    entries = [entry for entry in search.status.entries if entry.seconds]
    assert len({entry.file.name for entry in entries}) == len(entries), f"a file is doubled: {entries}"
    assert all(len(set(its)) == len(its) for its in hits.values()), f"a hit is doubled: {hits}"
    return {entry.file.name: hits[entry.file.name] for entry in entries if entry.state is earmark.State.INDEXED}


def verify(now: Hits, before: Hits, undisturbed: list[Hits]) -> None:
    assert before.keys() - now.keys() <= {_CHANGED, *_DELETED}, f"lost: {before.keys() - now.keys()}"
    for name, hits in now.items():
        assert any(hits == its.get(name) for its in undisturbed), f"{name} has wrong hits: {hits}"


def read(index: Path, undisturbed: list[Hits], stop: mmap.mmap) -> int:
    archive, before, searches = earmark.Archive(index), {}, 0
    while not stop[0]:
        verify(now := finished(archive), before, undisturbed)
        before, searches = now, searches + 1
        time.sleep(0.03)
    return searches


def inspect(index: Path) -> Hits:
    archive = earmark.Archive(index)
    assert archive.check() == []
    return finished(archive)


@contextmanager
def size_limit(room: int) -> Iterator[None]:
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@contextmanager
def ballast(folder: Path, room: int) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        file.truncate(max(0, file.tell() - room))
        yield


class Trial:
    def __init__(self, folder: Path, seed: int, *, small_disk: bool) -> None:
        self._folder, self._random, self._small_disk = folder, random.Random(seed), small_disk
        self._whereabouts = Whereabouts()
        self.kills, self.counts = Counter(), Counter()
        self._undisturbed, self._ticks = [], []
        with self._place() as (index, media):  # so that the model has heard everything, and all is imported
            for step in steps(media):
                step(earmark.Archive(index))
                inspect(index)
        with self._place() as (index, media):
            for step in steps(media):
                self._ticks.append(Counter())
                child = Child(partial(self._run, step, index, None))
                assert child.finish(lambda: self._ticks[-1].update([self._whereabouts.now()])) == ("returned", None)
                self._undisturbed.append(inspect(index))
        assert sum(map(bool, self._undisturbed[-1].values())) == _FILES + 3 - len(_DELETED)

    def play_round(self) -> None:
        with self._place() as (index, media), mmap.mmap(-1, 1) as stop:
            reader, before = Child(partial(read, index, self._undisturbed, stop)), {}
            try:
                for step, ticks, expected in zip(steps(media), self._ticks, self._undisturbed, strict=True):
                    for attempt in itertools.count():
                        # The longer a step is tried, the likelier it is to be left to end.
                        aim = self._random.choice(sorted(ticks))
                        ended = self._attempt(step, index, aim, ticks[aim] * (0.3 + attempt / 10))
                        verify(now := inspect(index), before, self._undisturbed)
                        before = now
                        if ended:
                            break
                    assert now == expected
            finally:
                stop[0] = 1
                how, searches = reader.finish()
            assert how == "returned", searches
            self.counts.update({"rounds": 1, "searches by the reader": searches})
            self._verify_erased(index)

    def _attempt(self, step: Callable, index: Path, aim: str, ticks: float) -> bool:
        """The child is killed at a random moment of one kind of work, within so many looks at it."""
        room = int(2 ** self._random.uniform(10, 21)) if self._random.random() < _FULL_DISK_SHARE else None
        fuse = itertools.count(int(self._random.uniform(0, ticks)), -1)
        child = Child(partial(self._run, step, index, room))
        how, what = child.finish(lambda: room is None and self._whereabouts.now() == aim and not next(fuse))
        place = self._whereabouts.take()
        if how == "killed" and room is None:
            self.kills[place] += 1
            self.counts["kills inside a transaction"] += (index / "catalogue.sqlite-journal").exists()
        elif how == "refused" and room is not None:
            self.counts["runs stopped by a full disk"] += 1
        else:
            assert how == "returned", (how, what)
        return how == "returned"

    def _run(self, step: Callable, index: Path, room: int | None) -> None:
        if room is None:
            step(earmark.Archive(index))
        else:
            with ballast(self._folder, room) if self._small_disk else size_limit(room):
                step(earmark.Archive(index))

    @staticmethod
    def _verify_erased(index: Path) -> None:
        snapshot = Catalogue(index).snapshot()
        assert set(index.glob("*.segment")) == {file.path for file in snapshot.parts}
        for file, recordings in snapshot.parts.items():
            assert {extent.recording for extent in file.read().extents} == recordings

    @contextmanager
    def _place(self) -> Iterator[tuple[Path, Path]]:
        place = Path(tempfile.mkdtemp(dir=self._folder))
        try:
            yield place / ".earmark", place / "media"
        finally:
            shutil.rmtree(place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--small-disk", type=Path, help="a folder on a file system of 32 to 256 MB, which is filled")
    arguments = parser.parse_args()
    if arguments.small_disk and shutil.disk_usage(arguments.small_disk).total > 256 << 20:
        parser.error(f"{arguments.small_disk} is on a disk that is too large to fill")
    remember_the_model()
    with tempfile.TemporaryDirectory(dir=arguments.small_disk) as folder:
        trial = Trial(Path(os.path.realpath(folder)), arguments.seed, small_disk=bool(arguments.small_disk))
        while trial.kills.total() < arguments.kills or not trial.counts["runs stopped by a full disk"]:
            trial.play_round()
    print_table(["killed while", "times"], [*trial.kills.most_common(), ("all", trial.kills.total())])
    print_table(["also", "count"], trial.counts.items())


if __name__ == "__main__":
    main()
