"""Recognises files whose recordings the index holds already: moved, renamed, copied or touched."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.errors import MediaError
from earmark.indexing.discovery import Found, fingerprint, size_in
from earmark.records import Progress, Step
from earmark.store.catalogue import KnownFile, Listing, Stamp
from earmark.store.writer import Writer

# So many of the files that seem to have moved together are read, to prove it.
_PROOFS = 8


class Relinked(NamedTuple):
    finished: set[Path]
    """The files that need nothing more."""
    away: list[Path]
    """Their old names that were kept."""


def relink(writer: Writer, listing: Listing, files: Sequence[Found], report: Callable[[Progress], None]) -> Relinked:
    """An old name goes if the file was renamed or deleted there, and stays if its drive may be only absent."""
    resume_frames = writer.resume_frames()
    files = [found for found in files if not found.problem]
    recordings = _recognise(listing, files, resume_frames, report)
    names = defaultdict(list)
    for found, recording in recordings.items():
        names[recording].append(found.file)
    arrived = {found.file for found in files}
    others = [known for known in listing.files if known.entry.file not in arrived]

    renamed, unsure = list[Path](), list[Path]()
    for known in others:
        if new_names := names.get(known.recording or known.former or ""):
            old = known.entry.file
            (renamed if writer.drives.was_renamed(old, new_names) else unsure).append(old)
    deleted, away = writer.drives.sort_missing(unsure, arrived) if unsure else ([], [])
    # What was never indexed is noted afresh at its new place.
    labels = {(found.file.name, found.stamp) for found in files}
    unindexed = [known for known in others if not (known.recording or known.former) and _label(known) in labels]
    renamed += [known.entry.file for known in unindexed if not os.path.lexists(known.entry.file)]

    writer.relink([(found.file, found.stamp, its) for found, its in recordings.items()], [*renamed, *deleted])
    lost = set(names) & set[str]().union(*listing.damaged.values())
    writer.restart(lost)
    return Relinked(
        {one.file for one, its in recordings.items() if resume_frames[its] is None and its not in lost}, away
    )


def _recognise(
    listing: Listing, files: Sequence[Found], held: Collection[str], report: Callable[[Progress], None]
) -> dict[Found, str]:
    """The recording of each file that has one in the index. A file is read only if its size is that of one."""
    recordings: dict[Found, str] = {}
    for together in _moves(listing, files, held):
        proofs = list(together.items())[:: -(-len(together) // _PROOFS)]
        if all(_content(found) == recording for found, recording in proofs):
            recordings |= together
    sizes = set(map(size_in, held))
    doubtful = [found for found in files if found not in recordings and str(found.stamp.size) in sizes]
    for number, found in enumerate(doubtful):
        report(Progress(Step.SURVEYING, number, len(doubtful)))
        if (recording := _content(found)) and recording in held:
            recordings[found] = recording
    return recordings


def _moves(listing: Listing, files: Sequence[Found], held: Collection[str]) -> Iterable[dict[Found, str]]:
    """Files with the name, size and time of just one recording, in groups that went from one folder to another."""
    alike = defaultdict(list)
    for known in listing.files:
        if known.recording in held:
            alike[_label(known)].append(known)
    moves: dict[tuple[tuple[str, ...], ...], dict[Found, str]] = defaultdict(dict)
    for found in files:
        twins = alike.get((found.file.name, found.stamp), [])
        if len({known.recording for known in twins}) == 1 and twins[0].entry.file != found.file:
            old, new = twins[0].entry.file.parts, found.file.parts
            while old and old[-1:] == new[-1:]:
                old, new = old[:-1], new[:-1]
            moves[old, new][found] = twins[0].recording or ""
    return moves.values()


def _label(known: KnownFile) -> tuple[str, Stamp]:
    return known.entry.file.name, known.stamp


def _content(found: Found) -> str | None:
    with suppress(MediaError):  # indexing will report it
        return fingerprint(found.file, found.stamp)
    return None
