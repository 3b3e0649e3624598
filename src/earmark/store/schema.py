"""The catalogue's tables, as the steps from each format to the next."""

import sqlite3

_STEPS = (
    """
CREATE TABLE recordings (
    fingerprint TEXT PRIMARY KEY, seconds REAL NOT NULL, resume_frame INTEGER, problem TEXT,
    frame_rate TEXT, timecode TEXT);
CREATE TABLE files (
    path BLOB PRIMARY KEY, size INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
    recording TEXT, state TEXT, problem TEXT);
CREATE INDEX files_by_recording ON files (recording);
CREATE TABLE segments (name TEXT PRIMARY KEY, size INTEGER NOT NULL, checksum INTEGER NOT NULL, stale INTEGER NOT NULL);
CREATE TABLE streams (
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE, name TEXT NOT NULL,
    frames_per_second REAL NOT NULL, weights TEXT NOT NULL, PRIMARY KEY (segment, name));
CREATE TABLE parts (
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE, PRIMARY KEY (recording, segment));
CREATE INDEX parts_by_segment ON parts (segment);
CREATE TRIGGER mark_stale AFTER DELETE ON parts BEGIN UPDATE segments SET stale = 1 WHERE name = old.segment; END;
CREATE TABLE inventories (stream TEXT PRIMARY KEY, symbols TEXT NOT NULL);
CREATE TABLE heads (stream TEXT PRIMARY KEY, weights BLOB NOT NULL);
""",
    """
CREATE TABLE places (
    path BLOB PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    drive INTEGER NOT NULL, device INTEGER NOT NULL, inode INTEGER NOT NULL, changed_ns INTEGER NOT NULL);
CREATE TABLE damaged (segment TEXT PRIMARY KEY REFERENCES segments ON DELETE CASCADE);
CREATE TABLE seals (name TEXT PRIMARY KEY, total INTEGER NOT NULL);
""",
)
FORMAT_VERSION = len(_STEPS)
SEALED_FORMAT = 2
"""The first that has `places`, `damaged` and `seals`."""


def format_version(database: sqlite3.Connection) -> int:
    """0 until the schema has been written."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def begin_upgrade(database: sqlite3.Connection) -> None:
    """Adds what the newest format has more, in a transaction that the caller commits."""
    steps = "".join(_STEPS[format_version(database) :])
    database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT_VERSION};")
