"""Brings the index up to date with some paths: decides what needs work, and has it done."""

import os
from collections.abc import Sequence
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.indexing.discovery import Found, discover
from earmark.indexing.options import IndexOptions
from earmark.query.selection import within
from earmark.records import State, Status
from earmark.store.catalogue import Catalogue


def update(catalogue: Catalogue, roots: Sequence[Path], options: IndexOptions) -> Status:
    """Returns the files that were looked at: those that were new, changed, unfinished, or had failed before."""
    if not roots or not any(_compare(catalogue, roots)):
        return Status(())
    # Imported late: a search over unchanged files should not wait for FFmpeg and ONNX Runtime to load.
    from earmark.indexing.pipeline import index_files  # noqa: PLC0415
    from earmark.store.writer import open_writer  # noqa: PLC0415

    with open_writer(catalogue, options.report) as writer:
        to_read, to_forget = _compare(catalogue, roots)  # another run may have done the work while this one waited
        writer.forget(to_forget)
        index_files(writer, to_read, options)
    looked_at = {found.file for found in to_read}
    return Status(tuple(known.entry for known in catalogue.files() if known.entry.file in looked_at))


def current_files(catalogue: Catalogue, files: Sequence[Path]) -> set[Path]:
    """Those that are wholly indexed, and are either unchanged or offline."""
    stamps = {known.entry.file: known.stamp for known in catalogue.files() if known.entry.state is State.INDEXED}
    now = discover([file for file in files if file in stamps], catalogue.folder)
    return {found.file for found in now if found.problem or found.stamp == stamps[found.file]}


def _compare(catalogue: Catalogue, roots: Sequence[Path]) -> tuple[list[Found], list[Path]]:
    """The files to read, and those to forget: gone, with nothing of them indexed."""
    known = {file.entry.file: file for file in catalogue.files()}
    for root in roots:
        if not os.path.exists(root) and not any(map(within([root]), known)):
            raise EarmarkError(f"{root}: no such file or folder")
    found = discover([root for root in roots if os.path.exists(root)], catalogue.folder)

    # A failure may have been a passing one, but trying again must not stop the search of a read-only index.
    unfinished = (State.PENDING, State.FAILED) if os.access(catalogue.folder, os.W_OK) else ()

    def needs_reading(now: Found) -> bool:
        if (before := known.get(now.file)) is None:
            return True
        if now.problem and before.recording:  # offline: what is indexed stays
            return False
        return before.stamp != now.stamp or before.entry.state in unfinished

    unindexed = {file for file, before in known.items() if not before.recording}
    to_forget = list(filter(within(roots), unindexed - {now.file for now in found}))
    return [now for now in found if needs_reading(now)], to_forget
