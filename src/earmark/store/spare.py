"""Keeps a copy of the catalogue. Without one, a flipped byte in that small file would cost every segment."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from earmark.store.schema import FORMAT_VERSION, SEALED_FORMAT, format_version
from earmark.store.seals import verify


def path_of(catalogue: Path) -> Path:
    return catalogue.with_name("spare.sqlite")


def is_sound(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute("BEGIN")
            verify(database)
            return SEALED_FORMAT <= format_version(database) <= FORMAT_VERSION
    except sqlite3.Error, ValueError:
        return False


def is_current(catalogue: Path) -> bool:
    try:
        return path_of(catalogue).stat().st_mtime_ns > catalogue.stat().st_mtime_ns
    except OSError:
        return False


def keep(catalogue: Path) -> bool:
    """Call it under the writer's lock. On a full disk the old spare stays."""
    with suppress(OSError, sqlite3.Error):
        return _replace(path_of(catalogue), catalogue)
    return False


def restore(catalogue: Path) -> bool:
    """Call it under the writer's lock."""
    return is_sound(path_of(catalogue)) and _replace(catalogue, path_of(catalogue))


def _replace(target: Path, source: Path) -> bool:
    """Only with a copy that is whole and sound."""
    draft = target.with_name("draft.sqlite")
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    try:
        with closing(sqlite3.connect(source, timeout=60)) as original, closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            original.backup(copy)
        if not is_sound(draft):
            return False
        # SQLite would play the old file's journal back into the new one.
        target.with_name(f"{target.name}-journal").unlink(missing_ok=True)
        os.replace(draft, target)
        return True
    finally:
        draft.unlink(missing_ok=True)
