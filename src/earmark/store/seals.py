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


def keep_sealed(database: sqlite3.Connection) -> None:
    """From now on, each change through this connection updates the seals in its own transaction."""
    database.create_function("row_crc", -1, lambda *row: _total([row]), deterministic=True)
    database.execute("PRAGMA recursive_triggers = ON")  # or a row that REPLACE deletes would fire none
    for table in _TABLES:
        columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
        new, old = (f"row_crc({', '.join(f'{row}.{column}' for column in columns)})" for row in ("new", "old"))
        for event, change in (("INSERT", f"+ {new}"), ("DELETE", f"- {old}"), ("UPDATE", f"+ {new} - {old}")):
            database.execute(
                f"CREATE TEMP TRIGGER seal_{table}_{event} AFTER {event} ON main.{table} "
                f"BEGIN UPDATE seals SET total = total {change} WHERE name = '{table}'; END"
            )


def _total(rows: Iterable[Row]) -> int:
    return sum(map(zlib.crc32, map(str.encode, map(ascii, rows))))
