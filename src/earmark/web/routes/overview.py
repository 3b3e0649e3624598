"""What the index holds, and advice on what to search it for."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query

from earmark.errors import QueryError
from earmark.records import Advice, State
from earmark.web import limits
from earmark.web.downloads import FORMATS
from earmark.web.holdings import as_text
from earmark.web.schema import Count, Indexing, Overview, PageSize, Recordings
from earmark.web.site import TheSite

router = APIRouter(tags=["index"])
_MOST_URGENT_FIRST = (State.FAILED, State.PENDING, State.INDEXED, State.SKIPPED)


@router.get("/status")
def read_status(site: TheSite) -> Overview:
    """`states` follows any run of indexing, in whatever process."""
    # Read first: once it has ended, the holdings that follow have all its work.
    progress, problem = site.indexing.progress, site.indexing.problem
    holdings = site.holdings()
    return Overview(
        seconds=holdings.status.seconds,
        searchable=len(holdings.searchable),
        states={state: holdings.status.count(state) for state in State},
        kept=site.decisions.count_kept(),
        indexing=Indexing(**asdict(progress)) if progress else None,
        problem=problem and as_text(problem),
        formats=FORMATS,
    )


@router.get("/recordings")
def list_recordings(
    site: TheSite, state: State | None = None, match: str = "", offset: Count = 0, limit: PageSize = 50
) -> Recordings:
    """The failed first, then the pending. `match` is any part of a name, in any case."""
    holdings, part = site.holdings(), match.casefold()
    entries = [
        entry
        for entry in holdings.status.entries
        if state in (None, entry.state) and (not part or part in holdings.name(entry.file).casefold())
    ]
    entries.sort(key=lambda entry: (_MOST_URGENT_FIRST.index(entry.state), not entry.problem))
    return Recordings(total=len(entries), recordings=list(map(holdings.described, entries[offset : offset + limit])))


@router.get("/advice")
def advise(site: TheSite, word: Annotated[list[str], Query()]) -> list[Advice]:
    """How each keyword is expected to fare in an hour of general speech, the best first."""
    if len(word) > limits.ADVISED_WORDS:
        raise QueryError(f"advice is for {limits.ADVISED_WORDS} words at a time, not {len(word)}; give fewer")
    return site.advisor.advise(word)
