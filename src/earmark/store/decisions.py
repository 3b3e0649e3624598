"""What a person has said of hits: keep or discard. It has a file of its own, which indexing never touches."""

import hashlib
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path

from earmark.errors import StoreError
from earmark.records import Entry, Hit

_SCHEMA = """
CREATE TABLE IF NOT EXISTS recordings (path BLOB PRIMARY KEY, seconds REAL NOT NULL, size INTEGER, digest TEXT);
CREATE TABLE IF NOT EXISTS decisions (
    path BLOB NOT NULL, decision TEXT NOT NULL, query TEXT NOT NULL, track INTEGER NOT NULL, channel INTEGER,
    start REAL NOT NULL, end REAL NOT NULL, score REAL NOT NULL, text TEXT NOT NULL,
    highlight_start INTEGER NOT NULL, highlight_end INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS decisions_by_path ON decisions (path, start);
"""
_SAMPLES, _SAMPLE_BYTES = 4, 1 << 15
_SAME_LENGTH_SECONDS = 0.5


class Decision(StrEnum):
    KEEP = "keep"
    DISCARD = "discard"


def is_same_hit(one: Hit, other: Hit) -> bool:
    """Of two hits in one file. Times shift with a new model, but a word that is said twice running is two hits."""
    apart = abs(one.start + one.end - other.start - other.end) / 2
    return apart <= (one.end - one.start + other.end - other.start) / 3 and _folded(one.query) == _folded(other.query)


class Decisions:
    def __init__(self, index: Path) -> None:
        self._path = index / "decisions.sqlite"

    def decide(self, hit: Hit, decision: Decision | None, recording: Entry) -> None:
        """None takes a decision back."""
        path, digest = os.fsencode(hit.file), _digest(hit.file)
        with self._writing() as database:
            database.execute(
                "INSERT INTO recordings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET seconds = excluded.seconds, "
                "size = coalesce(excluded.size, size), digest = coalesce(excluded.digest, digest)",
                (path, recording.seconds, _size(hit.file), digest),
            )
            for row, earlier, _ in _rows(database, "path = ?", path):
                if is_same_hit(earlier, hit):
                    database.execute("DELETE FROM decisions WHERE rowid = ?", [row])
            if decision:
                facts = hit.query, hit.track, hit.channel, hit.start, hit.end, hit.score, hit.text, *hit.highlight
                database.execute(f"INSERT INTO decisions VALUES (?, ?{', ?' * len(facts)})", (path, decision, *facts))

    def of(self, hits: Sequence[Hit]) -> list[Decision | None]:
        with self._reading() as database:
            made = {file: _rows(database, "path = ?", os.fsencode(file)) for file in {hit.file for hit in hits}}
        return [next((what for _, its, what in made[hit.file] if is_same_hit(its, hit)), None) for hit in hits]

    def kept(self) -> list[Hit]:
        """By file and time."""
        with self._reading() as database:
            return [hit for _, hit, _ in _rows(database, "decision = ?", Decision.KEEP)]

    def count_kept(self) -> int:
        with self._reading() as database:
            return int(database.execute("SELECT count(*) FROM decisions WHERE decision = 'keep'").fetchone()[0])

    def follow(self, indexed: Collection[Entry]) -> None:
        """Moves the decisions on each file that the index has lost to the file that now holds its recording."""
        with self._reading() as database:
            known = database.execute("SELECT * FROM recordings").fetchall()
        present = {os.fsencode(entry.file) for entry in indexed} if known else set()
        for path, seconds, size, digest in known:
            if path in present:
                continue
            as_long = [entry.file for entry in indexed if abs(entry.seconds - seconds) <= _SAME_LENGTH_SECONDS]
            if digest:
                heirs = [file for file in as_long if _size(file) == size and _digest(file) == digest][:1]
            else:  # it was offline whenever something was decided
                heirs = [file for file in as_long if file.name == Path(os.fsdecode(path)).name]
            if len(heirs) == 1:
                with suppress(StoreError), self._writing() as database:  # a read-only index still serves
                    for table in ("decisions", "recordings"):
                        query = f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?"
                        database.execute(query, (os.fsencode(heirs[0]), path))

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            if _size(self._path):
                with closing(sqlite3.connect(self._path, timeout=30)) as database:
                    yield database
            else:
                with closing(sqlite3.connect(":memory:")) as database:
                    database.executescript(_SCHEMA)
                    yield database
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: cannot be read: {error}; restore it, or move it away") from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with suppress(FileExistsError):  # to open and close it would drop the locks of other threads
                self._path.touch(0o600, exist_ok=False)
            with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as database, database:
                database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT; BEGIN IMMEDIATE;")
                yield database
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"{self._path.parent}: cannot save decisions there: {cause}; serve a copy that you may write to"
            ) from error


def _rows(database: sqlite3.Connection, condition: str, value: object) -> list[tuple[int, Hit, Decision]]:
    rows = database.execute(f"SELECT rowid, * FROM decisions WHERE {condition} ORDER BY path, start", [value])
    found = []
    for row, path, what, query, track, channel, start, end, score, text, low, high in rows:
        hit = Hit(query, Path(os.fsdecode(path)), track, channel, start, end, score, True, text, (low, high))
        found.append((row, hit, Decision(what)))
    return found


def _folded(query: str) -> list[str]:
    return query.casefold().split()


def _size(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except OSError:
        return None


def _digest(file: Path) -> str | None:
    """Of a few samples, so that a key press never waits for a long video to be read."""
    digest, size = hashlib.sha256(), _size(file) or 0
    if not os.path.isfile(file):
        return None
    try:
        with file.open("rb") as content:
            for number in range(_SAMPLES):
                content.seek(number * size // _SAMPLES)
                digest.update(content.read(_SAMPLE_BYTES))
    except OSError:
        return None
    return digest.hexdigest()
