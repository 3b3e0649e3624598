"""Prints a search in the form that was asked for, as its hits come."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from earmark.cli import notices, output
from earmark.cli.exporting import Destination
from earmark.evaluation.kwlist import Kwlist, write_kwslist
from earmark.records import Hit

if TYPE_CHECKING:
    from earmark.archive import Search


@dataclass(frozen=True)
class Report:
    weak: bool
    names_only: bool
    count: bool
    json: bool
    by_query: bool
    """Whether counts are by query, and not by file."""
    by_score: bool = False
    limit: int | None = None
    kwslist_for: Kwlist | None = None
    destination: Destination | None = None

    def show(
        self, search: Search[Any], *, sections: bool = False, in_english: bool = False, own_line: bool = False
    ) -> int:
        """Prints the hits, and what an empty answer means. Returns the exit status."""
        tally = notices.Tally(search.queries)
        batches = self._shown(search, tally)
        hits = (hit for batch in batches for hit in batch)
        if self.kwslist_for:
            files = [entry.file for entry in search.status.entries if entry.seconds]
            for line in write_kwslist(self.kwslist_for, files, map(tally.add, search)):
                print(line)
        elif self.destination:
            self.destination.check(search.status)
            self.destination.write(self._merged(hits) if len(search.queries) > 1 else list(hits), search.status)
        elif self.count and self.by_query and not self.names_only:
            output.print_counts(search.queries, Counter(hit.query for hit in hits), as_json=self.json)
        elif self.names_only or self.count:
            output.print_files(hits, count=self.count and not self.names_only, as_json=self.json)
        elif self.json:
            output.print_json(hits)
        else:
            if len(search.queries) > 1:
                batches = iter([self._merged(hits)])
            output.print_hits(batches, name_query=len(search.queries) > 1, name_section=sections)
        sys.stdout.flush()
        shown = self.weak or bool(self.kwslist_for)
        notices.explain_search(search, tally, weak_shown=shown, in_english=in_english, own_line=own_line and not shown)
        return 0 if tally.accepted else 1 if search.status.seconds else 2

    def _merged(self, hits: Iterator[Hit]) -> list[Hit]:
        return sorted(hits, key=lambda hit: -hit.score if self.by_score else (hit.file, hit.start))

    def _shown(self, search: Search[Any], tally: notices.Tally) -> Iterator[list[Hit]]:
        printed: Counter[str] = Counter()
        for batch in filter(None, search.stream()):
            hits = [hit for hit in tally.add(batch) if hit.accepted or self.weak]
            yield hits[: max(0, self.limit - printed[batch[0].query])] if self.limit else hits
            printed[batch[0].query] += len(hits)
            sys.stdout.flush()
