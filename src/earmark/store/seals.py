"""Checksums for the catalogue. SQLite has none, and reads a flipped byte in a value as another value.

A table's seal is the sum of its rows' CRCs. A change adds and subtracts only its own rows, so it costs the same in a
catalogue of any size, and cannot put a good seal on damage elsewhere.
"""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any

from earmark.store.schema import SEALED_FORMAT, format_version

Row = Any
"""A tuple of a table's columns."""

_TABLES = ("recordings", "files", "places", "segments", "damaged", "streams", "parts", "inventories", "heads")
_QUERIES = {table: f"SELECT * FROM {table}" for table in _TABLES} | {
    "schema": "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
}


class BrokenSealError(sqlite3.DatabaseError):
    """The catalogue is not as it was written."""


def sealed_rows(database: sqlite3.Connection, table: str) -> list[Row]:
    """All of a table, verified if its format allows. Call it within a transaction."""
    if format_version(database) < SEALED_FORMAT:
        return [] if table in ("places", "damaged") else database.execute(_QUERIES[table]).fetchall()
    rows = database.execute(_QUERIES[table]).fetchall()
    if (table, _total(rows)) not in database.execute("SELECT * FROM seals").fetchall():
        raise BrokenSealError(f"the checksum of its {table} is wrong")
    return rows


def verify(database: sqlite3.Connection) -> None:
    """Every row, and the indexes and free pages too, which only a writer relies on. Call it within a transaction."""
    for table in _QUERIES:
        sealed_rows(database, table)
    if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise BrokenSealError("it fails SQLite's integrity check")


def seal(database: sqlite3.Connection) -> None:
    totals = [(table, _total(database.execute(query))) for table, query in _QUERIES.items()]
    database.executemany("REPLACE INTO seals VALUES (?, ?)", totals)


def log_changes(database: sqlite3.Connection) -> None:
    """From now on this connection notes, in memory, each row that it adds or removes.

    The triggers call no Python function: SQLite would turn a Ctrl-C inside one into an error of its own.
    """
    database.execute("PRAGMA recursive_triggers = ON")  # or a row that REPLACE deletes would fire none
    for table in _TABLES:
        columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
        database.execute(f"CREATE TEMP TABLE log_{table} (sign, {', '.join(columns)})")
        new, old = (
            f"INSERT INTO log_{table} VALUES ({sign}, {', '.join(f'{row}.{column}' for column in columns)});"
            for sign, row in ((1, "new"), (-1, "old"))
        )
        for event, body in (("INSERT", new), ("DELETE", old), ("UPDATE", old + new)):
            database.execute(f"CREATE TEMP TRIGGER on_{table}_{event} AFTER {event} ON main.{table} BEGIN {body} END")


def seal_changes(database: sqlite3.Connection) -> None:
    """The last step of every transaction that writes."""
    for table in _TABLES:
        if rows := database.execute(f"DELETE FROM log_{table} RETURNING *").fetchall():
            change = sum(row[0] * _total([row[1:]]) for row in rows)
            database.execute("UPDATE seals SET total = total + ? WHERE name = ?", (change, table))


def _total(rows: Iterable[Row]) -> int:
    return sum(map(zlib.crc32, map(str.encode, map(ascii, rows))))
