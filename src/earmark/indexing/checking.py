"""Verifies every file of an index, and marks what is damaged so that the next run of indexing rebuilds it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np

from earmark.errors import StoreError
from earmark.matching.pages import page_sums
from earmark.records import Damage, Progress, Step
from earmark.store import postings_file, spare
from earmark.store.catalogue import Catalogue, DamagedCatalogueError, Listing
from earmark.store.segment import DamagedSegmentError, SegmentFile, damage_in
from earmark.store.writer import locked, open_writer


def check(catalogue: Catalogue, report: Callable[[Progress], None]) -> list[Damage]:
    """Nothing is written, and no writer is waited for, unless there is something to mend or to mark."""
    problems: dict[str, str | None] = {}
    try:
        others = list(_check_catalogue(catalogue, report))
        # A writer may merge segments meanwhile. Those that it deletes then do not count, and those that it adds do.
        while unread := (listing := catalogue.listing()).checksums.keys() - problems.keys():
            for name in sorted(unread):
                report(Progress(Step.CHECKING, len(problems), max(len(problems), len(listing.checksums))))
                path, checksum = catalogue.folder / name, listing.checksums[name]
                problems[name] = damage_in(path, checksum)
                if not problems[name]:
                    others += _check_postings(path, checksum)
    except OSError as error:
        raise catalogue.unusable(error) from error
    except sqlite3.Error as error:
        raise StoreError(f"{catalogue.folder}: cannot restore the catalogue: {error}") from error
    damaged = {name: problem for name, problem in problems.items() if problem and name in listing.checksums}
    if damaged.keys() != listing.damaged.keys() and not catalogue.is_read_only:
        with open_writer(catalogue, report) as writer:
            writer.mark(damaged, sound=listing.damaged.keys() - damaged.keys())
    return [
        *(Damage(catalogue.folder / name, its, _files_in(listing, name), False) for name, its in damaged.items()),
        *others,
    ]


def _check_catalogue(catalogue: Catalogue, report: Callable[[Progress], None]) -> Iterator[Damage]:
    """Either it or its spare mends the other."""
    copy = spare.path_of(catalogue.path)
    if cause := _damage_in_catalogue(catalogue):
        if catalogue.is_read_only:
            raise DamagedCatalogueError(catalogue.folder, cause, "check the index where it can be written to")
        with locked(catalogue, report):
            # Another check may have restored it meanwhile, and a writer gone on from there.
            if _damage_in_catalogue(catalogue) and not spare.restore(catalogue.path):
                advice = "it has no sound spare, so restore a backup, or move this folder away and index again"
                raise DamagedCatalogueError(catalogue.folder, cause, advice)
        yield Damage(catalogue.path, f"{cause}; its spare was put in its place", (), True)
    elif copy.exists() and not spare.is_sound(copy):
        with nullcontext() if catalogue.is_read_only else locked(catalogue, report):
            mended = not catalogue.is_read_only and spare.keep(catalogue.path)
        yield Damage(copy, "it fails its checks", (), mended)


def _damage_in_catalogue(catalogue: Catalogue) -> str | None:
    try:
        catalogue.verify()
    except DamagedCatalogueError as error:
        return error.cause
    return None


def _files_in(listing: Listing, segment: str) -> tuple[Path, ...]:
    recordings = listing.damaged.get(segment) or listing.parts.get(segment, set())
    return tuple(known.entry.file for known in listing.files if known.recording in recordings)


def _check_postings(segment: Path, checksum: int) -> Iterator[Damage]:
    """Damaged ones are deleted, since they are built again when they are needed."""
    path = postings_file.path_of(segment)
    try:
        if _are_sound(memoryview(path.read_bytes()), SegmentFile.open(segment, checksum)):
            return
    except FileNotFoundError, DamagedSegmentError:  # there are none, or a merge has just taken them
        return
    with suppress(OSError):
        path.unlink()
    yield Damage(path, "its checksum is wrong", (), not path.exists())


def _are_sound(data: memoryview, segment: SegmentFile) -> bool:
    arrays, header = postings_file.from_bytes(data) or ({}, {})
    if header.get("segment") != segment.identity:
        return False
    return np.array_equal(page_sums(data[: header["arrays"]["sums"][1]]), arrays["sums"])
