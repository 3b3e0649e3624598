"""The options of a typed search, as the library takes them, checked and sorted by the part that uses them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from earmark.errors import QueryError
from earmark.query.reading import Reading, ReadingOptions, Request
from earmark.query.selection import FilterOptions
from earmark.records import Order

MOST_TERMS = 50_000
_MOST_COMPANIONS = 100

Terms = Iterable[str] | Mapping[str, Iterable[str]]
"""A mapping gives each term's aliases."""


class FindOptions(ReadingOptions, FilterOptions, total=False):
    min_score: float | None
    near: str | Sequence[str] | None
    without: str | Sequence[str] | None
    within: float | None
    sort: Order | str
    limit: int | None


@dataclass(frozen=True)
class Narrowing:
    min_score: float | None = None
    near: Sequence[Request] = ()
    without: Sequence[Request] = ()
    within: float | None = None
    by_score: bool = False
    limit: int | None = None


def check_names(options: Mapping[str, object], known: frozenset[str]) -> None:
    """Python does not hold keyword arguments to their `TypedDict`, and a misspelt filter would search everything."""
    if unknown := options.keys() - known:
        raise TypeError(f"no such option: {', '.join(sorted(unknown))}")


def read_options(options: FindOptions) -> tuple[Reading, Narrowing]:
    check_names(options, FindOptions.__optional_keys__)
    reading = Reading(**{name: value for name, value in options.items() if name in ReadingOptions.__optional_keys__})  # type: ignore[arg-type]
    companions = listed(options.get("near")), listed(options.get("without"))
    if sum(map(len, companions)) > _MOST_COMPANIONS:
        raise QueryError(f"--near and --not may have {_MOST_COMPANIONS} terms between them; give fewer")
    near, without = (list(map(reading.read, terms)) for terms in companions)
    within, order, limit = options.get("within"), options.get("sort", Order.FILE), options.get("limit")
    check_score(options.get("min_score"))
    if within is not None and not (near or without):
        raise QueryError("--within is the distance to another term; give that with --near or --not")
    if within is not None and not 0 <= within <= math.inf:
        raise QueryError(f"a distance is 0 seconds or more, not {within}")
    if order not in list(Order):
        raise QueryError(f"{order!r}: hits are sorted by {' or by '.join(Order)}")
    if limit is not None and limit < 1:
        raise QueryError(f"a limit is 1 or more, not {limit}")
    return reading, Narrowing(options.get("min_score"), near, without, within, order == Order.SCORE, limit)


def read_batch(reading: Reading, terms: Terms) -> list[Request]:
    """They are counted before any is read, so that too many are refused at once."""
    names = [terms] if isinstance(terms, str) else list(islice(terms, MOST_TERMS + 1))
    check_batch(len(names))
    return [reading.read(name, listed(terms[name]) if isinstance(terms, Mapping) else ()) for name in names]


def check_batch(terms: int, subject: str = "one search") -> None:
    if terms > MOST_TERMS:
        raise QueryError(f"{subject} may have {MOST_TERMS:,} terms; split them into several")


def check_score(min_score: float | None) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise QueryError(f"a minimum score is a probability, from 0 to 1, not {min_score}")


def listed(terms: str | Iterable[str] | None) -> list[str]:
    return [terms] if isinstance(terms, str) else list(terms or ())
