"""Removes the files that were deleted from the index, and erases their speech. Nothing else ever does."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.indexing.indexer import check_roots, compare
from earmark.indexing.relinking import relink
from earmark.query.selection import within
from earmark.records import Progress, Pruning, Status
from earmark.store.catalogue import Catalogue
from earmark.store.writer import open_writer


def prune(catalogue: Catalogue, roots: Sequence[Path], report: Callable[[Progress], None], *, force: bool) -> Pruning:
    """With `force`, every missing file goes, though its drive may be only absent."""
    if not roots:
        raise EarmarkError("no folder was given; name those to prune")
    check_roots(catalogue, roots)
    if not catalogue.path.exists():
        return Pruning(Status(()), Status(()))
    with open_writer(catalogue, report) as writer:
        # A file that has only moved must keep its recording.
        relinked = relink(writer, catalogue.listing(), compare(catalogue, roots).to_read, report)
        is_under = within(roots)
        entries = {known.entry.file: known.entry for known in catalogue.files() if is_under(known.entry.file)}
        deleted, away = map(set, writer.drives.sort_missing(entries))
        if force:
            deleted, away = deleted | away, set()
        # A run from a timer names its folder whether or not that is there.
        elif absent := [root for root in roots if root not in entries and not os.path.exists(root)]:
            away |= set(filter(within(absent), deleted))
            deleted -= away
        writer.forget(deleted)
        writer.drop_orphans()
    removed, spared = (Status(tuple(one for file, one in entries.items() if file in its)) for its in (deleted, away))
    return Pruning(removed, spared, frozenset(relinked.finished))
