"""The public API: an index of recordings, and the searches on it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError, QueryError
from earmark.indexing.discovery import absolute, within
from earmark.indexing.indexer import update
from earmark.indexing.options import IndexOptions
from earmark.query.terms import parse_term
from earmark.records import Hit, Progress, Status, Word
from earmark.store.catalogue import Catalogue
from earmark.store.location import default_index

if TYPE_CHECKING:
    from earmark.search.searcher import Searcher

PathLike = str | os.PathLike[str]


class Archive:
    """An index in a folder of its own, which is created when something is first added.

    Without `index` it is the one that the command line would use. `model` is a local copy of the model's repository,
    for machines that are never online. Where a method takes paths, they narrow it to those files and folders.
    """

    def __init__(self, index: PathLike | None = None, *, model: PathLike | None = None) -> None:
        self._catalogue = Catalogue(default_index() if index is None else Path(index))
        model = model or os.environ.get("EARMARK_MODEL")
        self._model = Path(model) if model else None

    @property
    def index(self) -> Path:
        return self._catalogue.folder

    def add(
        self, *paths: PathLike, workers: int | None = None, progress: Callable[[Progress], None] | None = None
    ) -> Status:
        """Index what is new or changed under `paths`, and return those files. A bad file is returned, not raised."""
        options = IndexOptions(self._model, workers, progress or (lambda _: None))
        return update(self._catalogue, _absolute(paths), options)

    def find(
        self, term: str, *paths: PathLike, min_score: float | None = None, include_weak: bool = False
    ) -> list[Hit]:
        """The accepted hits, by file and time. `min_score` moves that line; `include_weak` adds what is below it."""
        (hits,) = self.search([term], *paths, min_score=min_score)
        return [hit for hit in hits if hit.accepted or include_weak]

    def search(self, terms: Iterable[str], *paths: PathLike, min_score: float | None = None) -> "Search":
        """Find many terms at once, on all cores, and learn what was searched."""
        if min_score is not None and not 0 <= min_score <= 1:
            raise QueryError(f"a minimum score is a probability, from 0 to 1, not {min_score}")
        parsed = [parse_term(term) for term in ([terms] if isinstance(terms, str) else terms)]
        searcher = self._searcher(paths)
        return Search(searcher, lambda: searcher.find_each(parsed, min_score))

    def transcript(self, *paths: PathLike) -> list[Word]:
        """The model's best guess, by file and time."""
        return self._searcher(paths).words()

    def status(self, *paths: PathLike) -> Status:
        wanted = _under(paths)
        return Status(tuple(known.entry for known in self._catalogue.files() if wanted(known.entry.file)))

    def _searcher(self, paths: Sequence[PathLike]) -> "Searcher":
        from earmark.search.searcher import Searcher  # noqa: PLC0415 - `add` and `status` do without Numba

        snapshot = self._catalogue.snapshot(_under(paths))
        if not snapshot.files:
            subject = ", ".join(map(str, paths)) or self.index
            raise EarmarkError(f"{subject}: no recordings are indexed there; add some with `earmark index PATH`")
        return Searcher(snapshot)


class Search:
    """Iterate for each term's candidates in turn, accepted or not."""

    def __init__(self, searcher: "Searcher", run: Callable[[], Iterator[list[Hit]]]) -> None:
        self._searcher = searcher
        self._run = run

    def __iter__(self) -> Iterator[list[Hit]]:
        return self._run()

    @property
    def status(self) -> Status:
        """The files that are searched, and those that would be had they been indexed."""
        return self._searcher.status

    @property
    def foreign_share(self) -> float:
        """The share of the speech that does not sound like English."""
        return self._searcher.foreign_share


def _absolute(paths: Sequence[PathLike]) -> list[Path]:
    return [absolute(Path(path)) for path in paths]


def _under(paths: Sequence[PathLike]) -> Callable[[Path], bool]:
    return within(_absolute(paths)) if paths else lambda _: True
