"""Brings the index up to date with some paths: decides what needs work, and has it done."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.errors import EarmarkError, ReadOnlyError
from earmark.indexing.discovery import Found, Sight, discover, found, scan
from earmark.indexing.options import IndexOptions
from earmark.query.selection import within
from earmark.records import State, Update
from earmark.store.catalogue import Catalogue, KnownFile
from earmark.store.segment import DamagedSegmentError
from earmark.store.union import Union


class Work(NamedTuple):
    to_read: list[Found]
    to_forget: list[Path]
    """Gone, with nothing of them indexed."""


def update(
    catalogue: Catalogue, roots: Sequence[Path], options: IndexOptions, others: Sequence[Catalogue] = ()
) -> Update:
    """Returns the files that were looked at: those that were new, changed, unfinished, or had failed before.

    What one of the `others` holds as it is now is left to that one.
    """
    held = {one.entry.file: one.stamp for other in others for one in other.files() if one.entry.state is State.INDEXED}
    check_roots(catalogue, [root for root in roots if not any(map(within([root]), held))])

    def plan() -> Work:
        to_read, to_forget = compare(catalogue, roots)
        return Work([one for one in to_read if held.get(one.file) != one.stamp], to_forget)

    if not roots or not any(work := plan()):
        return Update(())
    if catalogue.is_read_only:
        first, more = work.to_read[0].file, f" and {len(work.to_read) - 1} more" * (len(work.to_read) > 1)
        raise ReadOnlyError(f"{catalogue.folder}: read-only, so it cannot take in {first}{more}; use --index DIR")
    return carry_out(catalogue, plan, options)


def carry_out(catalogue: Catalogue, plan: Callable[[], Work], options: IndexOptions, *, hear: bool = True) -> Update:
    """The work is planned under the lock, since another run may do it first. Without `hear`, only relink."""
    # Imported late: a search over unchanged files should not wait for these, nor for FFmpeg and ONNX Runtime.
    from earmark.indexing.relinking import relink  # noqa: PLC0415
    from earmark.store.writer import open_writer  # noqa: PLC0415

    looked_at, recognised, away = set[Path](), set[Path](), set[Path]()
    with open_writer(catalogue, options.report) as writer:
        while True:
            damaged = catalogue.listing().damaged.keys()
            to_read, to_forget = plan()
            writer.forget(to_forget)
            relinked = relink(writer, catalogue.listing(), to_read, options.report)
            recognised |= relinked.finished
            away.update(relinked.away)
            unheard = [one for one in to_read if one.file not in relinked.finished and hear]
            looked_at |= relinked.finished | {one.file for one in unheard}
            try:
                if unheard:
                    from earmark.indexing.pipeline import index_files  # noqa: PLC0415

                    index_files(writer, unheard, options)
                else:
                    writer.drop_orphans()
            except DamagedSegmentError:
                if catalogue.listing().damaged.keys() <= damaged:
                    raise
            # Damage that was met on the way has made more files pending.
            if catalogue.listing().damaged.keys() <= damaged:
                break
    entries = tuple(known.entry for known in catalogue.files() if known.entry.file in looked_at)
    return Update(entries, frozenset(recognised), tuple(sorted(away)))


def current_files(catalogue: Catalogue | Union, files: Sequence[Path]) -> set[Path]:
    """Those that are wholly indexed, and are either unchanged or offline."""
    stamps = {known.entry.file: known.stamp for known in catalogue.files() if known.entry.state is State.INDEXED}
    now = discover([file for file in files if file in stamps], catalogue.folder)
    return {found.file for found in now if found.problem or found.stamp == stamps[found.file]}


def check_roots(catalogue: Catalogue, roots: Sequence[Path]) -> None:
    """One that is missing is a mistake, unless the index knows it."""
    for root in roots:
        if not os.path.exists(root) and not any(map(within([root]), catalogue.listing().by_name)):
            raise EarmarkError(f"{root}: no such file or folder")


def compare(catalogue: Catalogue, roots: Sequence[Path]) -> Work:
    known = catalogue.listing().by_name
    sights = scan([root for root in roots if os.path.exists(root)], catalogue.folder)
    # A failure may have been a passing one, but neither that nor tidying may stop the search of a read-only index.
    if catalogue.is_read_only:
        return Work(_to_read(sights, known, ()), [])
    gone = (known[name] for name in known.keys() - sights.keys())
    unindexed = (before.entry.file for before in gone if not (before.recording or before.former))
    return Work(_to_read(sights, known, (State.PENDING, State.FAILED)), list(filter(within(roots), unindexed)))


def _to_read(sights: Mapping[str, Sight], known: Mapping[str, KnownFile], unfinished: Sequence[State]) -> list[Found]:
    def needs_reading(before: KnownFile | None, sight: Sight) -> bool:
        if before is None:
            return True
        if isinstance(sight, str):  # offline: what is indexed stays
            return not before.recording and (before.stamp != (0, 0) or before.entry.state in unfinished)
        return before.stamp != sight or before.entry.state in unfinished

    return [found(name, sight) for name, sight in sights.items() if needs_reading(known.get(name), sight)]
