"""An ear that keeps what it has heard in the work folder, so that a listener can be run again without the model's cost.

A window is known by its samples, so the events are those of a plain ear. Delete `heard.sqlite` when a weight changes.
"""

import hashlib
import pickle
import sqlite3
from dataclasses import replace

from earmark.indexing.ear import Ear
from earmark.media.windows import Window
from earmark.streams import Run
from training import corpus


class RememberingEar:
    def __init__(self, ear: Ear) -> None:
        self.encoder = ear.encoder
        self._ear = ear
        corpus.WORK.mkdir(exist_ok=True)
        self._store = sqlite3.connect(corpus.WORK / "heard.sqlite", timeout=60, autocommit=True)
        self._store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        self._store.execute("CREATE TABLE IF NOT EXISTS heard (key PRIMARY KEY, runs)")

    def hear(self, window: Window) -> list[Run]:
        key = hashlib.sha256(window.tracks[0].tobytes()).digest()
        if row := self._store.execute("SELECT runs FROM heard WHERE key = ?", [key]).fetchone():
            return [replace(run, start_frame=window.start_frame) for run in pickle.loads(row[0])]
        runs = self._ear.hear(window)
        self._store.execute("INSERT OR IGNORE INTO heard VALUES (?, ?)", [key, pickle.dumps(runs)])
        return runs
