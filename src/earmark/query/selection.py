"""Which recordings a search covers: by folder, by a pattern for their paths, and by date."""

import glob
import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TypedDict

from earmark.errors import QueryError

# The time to match a path grows as its length to the power of the wildcards.
_MOST_WILDCARDS = 6


class FilterOptions(TypedDict, total=False):
    glob: str | Sequence[str] | None
    since: date | str | None
    until: date | str | None


@dataclass(frozen=True)
class Filter:
    globs: tuple[str, ...] = ()
    first_second: float = -math.inf
    end_second: float = math.inf

    @classmethod
    def of(cls, options: FilterOptions) -> Filter:
        globs, since, until = options.get("glob") or (), options.get("since"), options.get("until")
        chosen = cls(
            tuple(map(_anchored, [globs] if isinstance(globs, str) else globs)),
            _period(since)[0] if since else -math.inf,
            _period(until)[1] if until else math.inf,
        )
        if chosen.first_second >= chosen.end_second:
            raise QueryError(f"no day is both since {since} and until {until}; swap them")
        return chosen

    def test(self) -> Callable[[Path, int], bool]:
        """Of a file, and the time in nanoseconds when it last changed."""
        wanted = _matcher([pattern for pattern in self.globs if not pattern.startswith("!")] or ["**"])
        unwanted = _matcher([pattern[1:] for pattern in self.globs if pattern.startswith("!")])
        return lambda file, changed: (
            self.first_second <= changed / 1e9 < self.end_second
            and (not self.globs or (wanted(file) and not unwanted(file)))
        )


def within(roots: Sequence[Path]) -> Callable[[Path | str], bool]:
    """A test of whether a file is one of `roots` or under one. With no roots, every file passes."""
    if not roots:
        return lambda _: True
    names = {os.fspath(root) for root in roots}
    folders = tuple(os.path.join(root, "") for root in roots if not os.path.isfile(root))
    return lambda file: os.fspath(file) in names or os.fspath(file).startswith(folders)


def _anchored(pattern: str) -> str:
    """A pattern matches the end of a path, unless it begins at the root or at the current folder."""
    if len(re.findall(r"\*+", pattern)) > _MOST_WILDCARDS:
        raise QueryError(f"{pattern[:60]!r}: a glob may have {_MOST_WILDCARDS} wildcards; give --glob several times")
    bare = pattern.removeprefix("!")
    if bare.endswith("/"):
        bare += "**"
    if bare.startswith(("./", "../")):
        bare = os.path.normpath(os.path.join(glob.escape(os.getcwd()), bare))
    return "!" * pattern.startswith("!") + (bare if os.path.isabs(bare) else f"**/{bare}")


def _matcher(patterns: list[str]) -> Callable[[Path], bool]:
    regexes = [re.compile(glob.translate(one, recursive=True, include_hidden=True), re.IGNORECASE) for one in patterns]
    return lambda file: any(regex.match(os.fspath(file)) for regex in regexes)


def _period(when: date | str) -> tuple[float, float]:
    """When a year, month, day or second begins and ends, in local time unless it says otherwise."""
    text = str(when).strip()
    try:
        if parts := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text):
            year, month = int(parts[1]), int(parts[2] or 12)
            first, end = datetime(year, int(parts[2] or 1), 1), datetime(year + month // 12, month % 12 + 1, 1)
        else:
            first = datetime.fromisoformat(text)
            end = first + (timedelta(days=1) if len(text) <= len("2026-03-05") else timedelta(seconds=1))
        return first.timestamp(), end.timestamp()
    except (ValueError, OverflowError) as error:
        raise QueryError(f"{text!r} is not a date; write it as 2026, 2026-03 or 2026-03-05") from error
