"""Everything that is not a result, on standard error: what was done, and what an empty answer means."""

import os
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.cli.output import printable, shown
from earmark.records import Hit, State, Status, Update

if TYPE_CHECKING:
    from earmark.archive import Search

_MUCH_FOREIGN_SPEECH = 0.25
_LIKELY = 0.5


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"earmark: warning: {message}")


def holdings(status: Status, *, skipped: bool = False) -> str:
    """Such as `7.3 hours in 131 files; 2 failed, 1 pending`."""
    hours = status.seconds / 3600
    length = f"{hours:.1f} hours" if hours >= 1 else f"{hours:.2f} hours ({duration(status.seconds)})"
    searchable = sum(bool(entry.seconds) for entry in status.entries)
    counts = ", ".join(
        f"{status.count(state)} {state}" for state in (State.FAILED, State.PENDING, *[State.SKIPPED] * skipped)
    )
    return f"{length} in {plural(searchable, 'file')}; {counts}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def report_indexing(changed: Update, index: Path) -> bool:
    """Whether any recording was looked at. Files that are not recordings pass quietly."""
    read = [one for one in changed.entries if one.state is not State.SKIPPED and one.file not in changed.recognised]
    for entry in read:
        if entry.state is State.FAILED:
            say(f"earmark: {shown(entry.file)}: {entry.problem}")
        elif entry.problem:
            warn(f"{shown(entry.file)}: {entry.problem}; indexed {duration(entry.seconds)} of it")
    if changed.recognised:
        say(f"Relinked {plural(len(changed.recognised), 'file')} that {shown(index)} has heard already.")
    report_away(changed.away)
    if (indexed := Status(tuple(read))).seconds:
        say(f"Indexed into {shown(index)}: {holdings(indexed)}.")
    return bool(read or changed.recognised)


def report_away(files: Sequence[Path]) -> None:
    """A line for each missing folder, however many files it had."""
    folders = {file.parent: _highest_missing(file) for file in {file.parent: file for file in files}.values()}
    for folder, count in Counter(folders[file.parent] for file in files).items():
        say(
            f"Kept {plural(count, 'missing file')} in {shown(folder)}, whose drive may be only absent; "
            f"if not, run `earmark index --prune --force {shlex.quote(shown(folder))}`."
        )


def _highest_missing(file: Path) -> Path:
    """Of a file's folders, or else its own."""
    return next((folder for folder in reversed(file.parents) if not os.path.exists(folder)), file.parent)


@dataclass
class Tally:
    """Counts a search's candidates as they pass on their way to be printed."""

    queries: Sequence[str]
    accepted: Counter[str] = field(default_factory=Counter)
    rejected: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """The scores of each query's other candidates."""

    def add(self, hits: Sequence[Hit]) -> Sequence[Hit]:
        self.accepted.update(hit.query for hit in hits if hit.accepted)
        for hit in hits:
            if not hit.accepted:
                self.rejected[hit.query].append(hit.score)
        return hits


def explain_search(search: Search[Any], tally: Tally, *, weak_shown: bool, in_english: bool, own_line: bool) -> None:
    """Silent when every term was found and every file was searched. With `own_line`, the user set no threshold."""
    status, missed = search.status, [query for query in tally.queries if not tally.accepted[query]]
    weaker = [score for query in missed for score in tally.rejected[query]]
    if missed or status.count(State.FAILED) or status.count(State.PENDING):
        outcome = (
            "No hits. "
            if not tally.accepted
            else f"No hits for {len(missed)} of {len(tally.queries)} queries. " * bool(missed)
        )
        say(f"{outcome}Searched {holdings(status)}.")
    if in_doubt := sum(score >= _LIKELY for query in tally.accepted for score in tally.rejected[query]) * own_line:
        say(f"Left out {plural(in_doubt, 'likely hit')}, to keep false ones few; --min-score {_LIKELY} has them.")
    if not missed or not status.seconds:
        return
    if not weaker:
        say("There are no weaker candidates either.")
    elif not weak_shown:
        say(f"--all shows {plural(len(weaker), 'weaker candidate')}; the best scores {max(weaker):.2g}.")
    if in_english and search.foreign_share >= _MUCH_FOREIGN_SPEECH:
        say(f"About {search.foreign_share:.0%} of the speech does not sound like English, so try --language or `like`.")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
