"""Flips a byte in each kind of index file, or cuts it short, and sorts what follows. Needs `fork`.

    python -m benchmarks.damage [--rounds 200] [--seed 0]

Every search must give its former answer or a clear error. So must each after `status --check` and `index`. Half of the
cuts are made under an archive that already has the file mapped.
"""

import argparse
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from pathlib import Path

import earmark
from benchmarks.harness import print_table
from benchmarks.rehearsal import SPEECHES, TERMS, Child, add, record, remember_the_model
from earmark.query.clip import parse_clip
from earmark.query.options import Narrowing
from earmark.query.reading import Reading
from earmark.search.scoring import LikeOptions
from earmark.search.searcher import Searcher
from earmark.search.volume import Volumes
from earmark.store.catalogue import Catalogue

_KINDS = {"catalogue": "catalogue.sqlite", "spare": "spare.sqlite", "segment": "*.segment", "postings": "*.postings-*"}
_OUTCOMES = ("no effect", "repaired", "clear error", "wrong answer", "crash")
_PAGE_BYTES = 4096


class Reader:
    """Asks in every way that reads the index. One so small is scanned, so the use of its postings is forced too."""

    def __init__(self, folder: Path) -> None:
        self.archive, self._catalogue = earmark.Archive(folder / ".earmark"), Catalogue(folder / ".earmark")
        self._clip, self._volumes = f"{folder / 'media' / '0.wav'}@1-3", Volumes()

    def answers(self) -> list[object]:
        """None for each that is refused."""
        questions = (self.archive.status, self.archive.transcript, self._scan, self._find_posted, self._like_posted)
        return [_or_refusal(question) for question in (*questions, partial(self.archive.like, self._clip))]

    def _scan(self) -> object:
        return list(self.archive.search(TERMS))

    def _posted(self) -> Searcher:
        return Searcher(self._catalogue.snapshot(), self._volumes, scan=False)

    def _find_posted(self) -> object:
        requests = [Reading(sounds_like=True).read(term) for term in TERMS]
        return [list(chain(*batches)) for batches in self._posted().find_each(requests, Narrowing())]

    def _like_posted(self) -> object:
        clip = parse_clip(self._clip)
        return list(self._posted().like_each([[self.archive._examples([clip], None)(clip)]], LikeOptions()))


def _or_refusal(question: Callable[[], object]) -> object:
    try:
        return question()
    except earmark.EarmarkError as error:
        assert "\n" not in str(error), error
        return None


def flip(path: Path, chance: random.Random) -> None:
    data = bytearray(path.read_bytes())
    places = range(len(data))
    # Most of a small catalogue is one blob of weights, and zeros. So most flips are aimed at the pages of its tables.
    if path.suffix == ".sqlite" and chance.random() < 0.9:
        start = chance.choice([start for start in range(0, len(data), _PAGE_BYTES) if data[start]])
        places = [place for place in range(start, start + _PAGE_BYTES) if data[place]]
    data[chance.choice(places)] ^= chance.choice([1 << chance.randrange(8), chance.randrange(1, 256)])
    path.write_bytes(data)


def truncate(path: Path, chance: random.Random) -> None:
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.truncate(chance.choice([0, size - chance.randint(1, 100), chance.randrange(size), chance.randrange(size)]))


def outcome(folder: Path, pattern: str, spoil: Callable, seed: int, expected: list[object]) -> str:
    chance, reader = random.Random(seed), Reader(folder)
    if spoil is truncate and chance.random() < 0.5:
        assert reader.answers() == expected
    path = chance.choice(sorted((folder / ".earmark").glob(pattern), key=lambda path: path.stat().st_size))
    spoil(path, chance)
    spoiled, at_first = path.read_bytes(), reader.answers()

    def mend() -> object:
        archive = earmark.Archive(folder / ".earmark")
        damages = archive.check()
        add(archive, folder / "media")
        return damages, archive.check()

    mending = _or_refusal(mend)
    at_last = Reader(folder).answers()
    if any(
        one not in (None, right)
        for answers in (at_first, at_last)
        for one, right in zip(answers, expected, strict=True)
    ):
        return "wrong answer"
    if mending is None:
        return "clear error"
    if at_last != expected or mending[1]:  # the check passed an index that is not sound
        return "wrong answer"
    return "no effect" if at_first == expected and path.exists() and path.read_bytes() == spoiled else "repaired"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="for each kind of file and of damage")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    remember_the_model()
    chance, rows, faults = random.Random(arguments.seed), [], []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        index, original = folder / ".earmark", folder / "original"
        add(earmark.Archive(index), *(record(folder / "media" / f"{n}.wav", n) for n in range(SPEECHES + 1)))
        expected = Reader(folder).answers()
        assert all(expected)
        index.rename(original)
        for (kind, pattern), spoil in product(_KINDS.items(), (flip, truncate)):
            counts = Counter()
            for _ in range(arguments.rounds):
                shutil.copytree(original, index)
                how, what = Child(partial(outcome, folder, pattern, spoil, chance.getrandbits(32), expected)).finish()
                counts[what if how == "returned" else "crash"] += 1
                if how != "returned" or what == "wrong answer":
                    faults.append(f"{kind}, {spoil.__name__}: {how}: {what}")
                shutil.rmtree(index)
            rows.append([kind, spoil.__name__, *(counts[name] for name in _OUTCOMES)])
    print_table(["file", "damage", *_OUTCOMES], rows)
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
