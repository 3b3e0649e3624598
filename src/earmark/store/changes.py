"""Tells cheaply whether a SQLite database has changed, so that what was read from it can be kept until it does."""

import sqlite3
import threading
import weakref
from pathlib import Path


class ChangeWatch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._watched: tuple[tuple[int, int], sqlite3.Connection, weakref.finalize[[], ChangeWatch]] | None = None

    def version(self) -> object:
        """Equal to the last one only if nothing has changed. What is wrong with the database is left to its readers."""
        with self._lock:
            try:
                status = self._path.stat()
                identity = status.st_dev, status.st_ino
                # SQLite counts changes for one connection to one file, and the file may have been replaced.
                if not self._watched or self._watched[0] != identity:
                    if self._watched:
                        self._watched[2]()
                    database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
                    self._watched = identity, database, weakref.finalize(self, database.close)
                return self._watched[1], self._watched[1].execute("PRAGMA data_version").fetchone()
            except OSError, sqlite3.Error:
                return object()
