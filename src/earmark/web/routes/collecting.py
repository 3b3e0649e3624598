"""Keeping and discarding hits, and taking them elsewhere."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response

from earmark.records import Hit
from earmark.store.decisions import Decision
from earmark.web.downloads import Format, download
from earmark.web.paging import Chosen
from earmark.web.results import Result
from earmark.web.schema import Occurrence, Page, Selection, View
from earmark.web.site import TheSite

router = APIRouter(tags=["collect"])


class Exported(Selection):
    format: Format


@router.put("/decisions", status_code=204)
def decide(site: TheSite, hit: Occurrence) -> None:
    """Takes a hit as a search gave it, with its new `decision`. Null takes one back."""
    entry = site.holdings().entry(hit.recording)
    record = Hit(file=entry.file, accepted=True, **hit.model_dump(exclude={"recording", "decision"}))
    site.decisions.decide(record, hit.decision, entry)


@router.get("/kept")
def read_kept(site: TheSite, asked: Annotated[View, Query()]) -> Page:
    """The kept hits of all searches, as a result that can be paged and exported like any other."""
    indexed, kept = site.holdings().searchable, site.decisions.kept()
    hits = [hit for hit in kept if hit.file in indexed]
    notes = [f"Left out: {len(kept) - len(hits)} in recordings that are not in the index now. Index those again."]
    result = Result([hit.query for hit in hits], notes * (len(hits) < len(kept)))
    return site.page(site.results.start(result, [hits]), asked)


@router.get("/results/{result}/export", response_class=Response)
def export_results(site: TheSite, result: str, asked: Annotated[Exported, Query()]) -> Response:
    """The hits of all pages, without the discarded ones. Several files come as one zip."""
    found = site.results.get(result)
    found.wait(None)
    status = site.holdings().status
    hits = [found.hits[number] for number in Chosen(found, asked).numbers.tolist()]
    wanted = [
        hit if hit.accepted else replace(hit, accepted=True)
        for hit, decision in zip(hits, site.decisions.of(hits), strict=True)
        if decision is not Decision.DISCARD
    ]
    return download(wanted, asked.format, status)


@router.get("/recordings/{recording}/export", response_class=Response)
def export_transcript(site: TheSite, recording: str, format: Format) -> Response:
    """A recording's transcript."""
    return download(site.transcript(recording), format, site.holdings().status)
