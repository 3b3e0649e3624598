"""The searches. Each answers with a first page, whose `id` gives the others."""

import hashlib
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from earmark.errors import MediaError, QueryError
from earmark.query.clip import LONGEST_SECONDS
from earmark.query.reading import Reading, ReadingOptions
from earmark.query.term_list import parse_terms
from earmark.web import limits
from earmark.web.results import Result
from earmark.web.schema import Names, Page, Spelling, Time, View
from earmark.web.site import Site, TheSite

router = APIRouter(tags=["search"])
_ALIAS = re.compile(r"[\t;,|] *[^\s;,|]")
_UPLOAD = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class Term(Spelling):
    q: str


class Prose(View):
    q: str
    passages: bool = True
    """Rank passages of a minute, and not whole recordings."""


class Span(View):
    recording: str
    start: Time
    end: Time


@router.get("/find")
def find(site: TheSite, asked: Annotated[Term, Query()]) -> Page:
    """Where a word, name or phrase is said."""
    search = site.archive.search([asked.q], **_reading(site, asked))
    return site.page(site.results.start(Result(search.queries), search.stream()), asked)


@router.post("/names")
def count_names(site: TheSite, names: Names, asked: Annotated[Spelling, Query()]) -> Page:
    """The hits of each name in a list. `counts` has every name, those with no hit too."""
    if (lines := sum(bool(line.strip()) for line in names.text.splitlines())) > limits.NAMES:
        raise QueryError(f"a list may have {limits.NAMES:,} lines, not {lines:,}; split it, or use `earmark find -f`")
    if len(_ALIAS.findall(names.text)) > limits.ALIASES:
        raise QueryError(f"a list may have {limits.ALIASES:,} aliases; split it, or use `earmark find -f`")
    notes: list[str] = []
    terms = parse_terms(names.text, "the list", Reading(**_reading(site, asked)).read, notes.append)
    search = site.archive.search(terms, **_reading(site, asked))
    return site.page(site.results.start(Result(search.queries, notes), search.stream()), asked)


@router.get("/rank")
def rank(site: TheSite, asked: Annotated[Prose, Query()]) -> Page:
    """The passages that best answer a request in prose, each with its hits."""
    ranking = site.archive.rank(asked.q, passages=asked.passages, limit=limits.RANKED, lexicon=site.lexicon)
    notes = [f"These are the best {limits.RANKED}."] * (len(ranking) == limits.RANKED)
    return site.page(site.results.start(Result([], notes, ranking), (one.matches for one in ranking)), asked)


@router.get("/like")
def like_span(site: TheSite, asked: Annotated[Span, Query()]) -> Page:
    """Where a stretch of an indexed recording is said again. Its file may be offline."""
    file = site.holdings().entry(asked.recording).file
    if asked.end - asked.start > LONGEST_SECONDS:
        raise QueryError(f"an example may last {LONGEST_SECONDS} s; select less")
    span = f"@{asked.start:.2f}-{asked.end:.2f}"
    return _like(site, f"{file}{span}", site.holdings().name(Path(file.name)) + span, asked)


@router.post("/like", openapi_extra={"requestBody": _UPLOAD})
async def like_upload(site: TheSite, request: Request, asked: Annotated[View, Query()]) -> Page:
    """Where a spoken example is said again. The body is the recording itself, in any format, and is not kept."""
    try:
        return await run_in_threadpool(_like_upload, site, await request.body(), asked)
    except ClientDisconnect as error:
        raise QueryError("the example was cut off on its way; send it again") from error


@router.get("/results/{result}")
def read_results(site: TheSite, result: str, asked: Annotated[View, Query()]) -> Page:
    """Another page of a search, or the same at another threshold. 410 means that it must be made again."""
    return site.page(site.results.get(result), asked)


@router.delete("/results/{result}", status_code=204)
async def drop_results(site: TheSite, result: str) -> None:
    """Stops a search, and forgets its hits."""
    site.results.drop(result)


def _reading(site: Site, asked: Spelling) -> ReadingOptions:
    language = asked.language or None
    return ReadingOptions(sounds_like=asked.sounds_like, stem=asked.stem, language=language, lexicon=site.lexicon)


def _like_upload(site: Site, content: bytes, view: View) -> Page:
    with tempfile.TemporaryDirectory(prefix="earmark-") as folder:
        (file := Path(folder, "example")).write_bytes(content)
        return _like(site, str(file), f"example {hashlib.sha256(content).hexdigest()[:6]}", view)


def _like(site: Site, clip: str, name: str, view: View) -> Page:
    """Decisions are filed under the `name`, so it is the same whenever the example is."""
    try:
        with site.hearing:
            search = site.archive.search_like([clip])
    except (MediaError, QueryError) as error:
        raise QueryError(str(error).replace(clip, name)) from error
    batches = ([replace(hit, query=name) for hit in batch] for batch in search.stream())
    return site.page(site.results.start(Result([name]), batches), view)
