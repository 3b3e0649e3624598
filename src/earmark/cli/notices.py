"""Everything that is not a result, on standard error: what was done, and what an empty answer means."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.cli.output import printable, shown
from earmark.records import Hit, State, Status

if TYPE_CHECKING:
    from earmark.archive import Search

_MUCH_FOREIGN_SPEECH = 0.25


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def holdings(status: Status, *, skipped: bool = False) -> str:
    """Such as `7.3 hours in 131 files; 2 failed, 1 pending`."""
    hours = status.seconds / 3600
    length = f"{hours:.1f} hours" if hours >= 1 else f"{hours:.2f} hours ({duration(status.seconds)})"
    searchable = sum(bool(entry.seconds) for entry in status.entries)
    counts = ", ".join(
        f"{status.count(state)} {state}" for state in (State.FAILED, State.PENDING, *[State.SKIPPED] * skipped)
    )
    return f"{length} in {_plural(searchable, 'file')}; {counts}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def report_indexing(changed: Status, index: Path) -> bool:
    """Whether any recording was looked at. Files that are not recordings pass quietly."""
    recordings = [entry for entry in changed.entries if entry.state is not State.SKIPPED]
    for entry in recordings:
        if entry.state is State.FAILED:
            say(f"earmark: {shown(entry.file)}: {entry.problem}")
        elif entry.problem:
            say(f"earmark: warning: {shown(entry.file)}: {entry.problem}; indexed {duration(entry.seconds)} of it")
    if changed.seconds:
        say(f"Indexed into {shown(index)}: {holdings(changed)}.")
    return bool(recordings)


@dataclass
class Tally:
    """Counts a search's candidates as they pass on their way to be printed."""

    terms: int = 0
    accepted: int = 0
    missed: int = 0
    """Terms with no accepted hit."""
    weaker: list[float] = field(default_factory=list)
    """The scores of those terms' candidates."""

    def add(self, hits: Sequence[Hit]) -> Sequence[Hit]:
        accepted = sum(hit.accepted for hit in hits)
        self.terms += 1
        self.accepted += accepted
        if not accepted:
            self.missed += 1
            self.weaker += [hit.score for hit in hits]
        return hits


def explain_search(search: Search[Any], tally: Tally, *, weak_shown: bool, in_english: bool) -> None:
    """Silent when every term was found and every file was searched."""
    status = search.status
    if tally.missed or status.count(State.FAILED) or status.count(State.PENDING):
        outcome = (
            "No hits. "
            if not tally.accepted
            else f"No hits for {tally.missed} of {tally.terms} queries. " * bool(tally.missed)
        )
        say(f"{outcome}Searched {holdings(status)}.")
    if not tally.missed or not status.seconds:
        return
    if not tally.weaker:
        say("There are no weaker candidates either.")
    elif not weak_shown:
        say(f"--all shows {_plural(len(tally.weaker), 'weaker candidate')}; the best scores {max(tally.weaker):.2g}.")
    if in_english and search.foreign_share >= _MUCH_FOREIGN_SPEECH:
        say(f"About {search.foreign_share:.0%} of the speech does not sound like English, so try --language or `like`.")


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
