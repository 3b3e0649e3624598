"""The command `rank`."""

import json as json_module
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices
from earmark.cli.holdings import refresh
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.options import Globs, Index, Json, Lexicon, Model, Since, Until
from earmark.cli.output import FILE_COLOUR, TIME_COLOUR, clock, from_here, paint, printable, shown, time_span
from earmark.cli.request_file import read_requests
from earmark.errors import EarmarkError
from earmark.records import Ranked, State, Weighting

_LIMIT, _TREC_LIMIT = 10, 1000
_TIMES_SHOWN = 8


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    TREC = "trec"


def rank(  # noqa: PLR0913 - one parameter for each option
    arguments: Annotated[list[str] | None, Argument(metavar="REQUEST [PATH...]", help="With -f, only paths.")] = None,
    file: Annotated[
        Path | None, Option("-f", "--file", metavar="FILE", help="Requests, one a line; - is stdin.")
    ] = None,
    passages: Annotated[bool, Option("--passages", help="Rank minute-long stretches, not whole recordings.")] = False,
    weighting: Annotated[Weighting, Option(case_sensitive=False, help="How terms are weighted.")] = Weighting.BM25,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help=f"The best N. Default: {_LIMIT}, or {_TREC_LIMIT} in a TREC run.")
    ] = None,
    weak: Annotated[bool, Option("--all", help="Also rank what has only weaker candidates.")] = False,
    lexicon: Lexicon = None,
    globs: Globs = None,
    since: Since = None,
    until: Until = None,
    form: Annotated[Format | None, Option("--format", case_sensitive=False, help="Default: text.")] = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Rank recordings for a request in prose.

    It searches the index or just PATH, which is indexed first if need be.
    """
    from earmark.query.prose import request_terms  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.query.reading import Reading  # noqa: PLC0415

    if json and form not in (None, Format.JSON):
        raise EarmarkError(f"--json and --format {form} are different outputs; choose one")
    arguments = list(arguments or [])
    if not file and not arguments:
        raise EarmarkError('no request was given; try `earmark rank "the budget for the archive" PATH`')
    names = read_lexicon(lexicon, Reading().entry_phones) if lexicon else None

    def terms(request: str) -> list[str]:
        return request_terms(request, Reading(lexicon=names).read)

    requests = read_requests(file, terms) if file else {"1": arguments.pop(0)}
    archive, paths = earmark.Archive(index, model=model), [Path(argument) for argument in arguments]
    if paths:
        terms(next(iter(requests.values())))  # a mistake in it should not wait for hours of indexing
        refresh(archive, paths)
    limit = limit or (_TREC_LIMIT if form is Format.TREC else _LIMIT)
    unanswered = 0
    answers = archive.rank_each(
        requests.values(),
        *paths,
        passages=passages,
        weighting=weighting,
        limit=limit,
        include_weak=weak,
        lexicon=names,
        glob=globs,
        since=since,
        until=until,
    )
    for number, ((name, request), results) in enumerate(zip(requests.items(), answers, strict=True)):
        unanswered += not results
        if json or form is Format.JSON:
            _print_json(name, results)
        elif form is Format.TREC:
            _print_trec(name, results, f"earmark-{weighting}", passages=passages)
        else:
            print("\n" * bool(number) + f"{printable(name)}: {printable(request)}\n" * bool(file), end="")
            _print_text(results, passages=passages)
    sys.stdout.flush()
    status = archive.status(*paths)
    if unanswered or status.count(State.FAILED) or status.count(State.PENDING):
        which = f" for {unanswered} of {len(requests)} requests" * bool(file)
        notices.say(f"No results{which}. " * bool(unanswered) + f"Searched {notices.holdings(status)}.")
    raise typer.Exit(0 if unanswered < len(requests) else 1 if status.seconds else 2)


def _print_text(results: Sequence[Ranked], *, passages: bool) -> None:
    for result in results:
        where = paint(shown(result.file), FILE_COLOUR) + f"@{time_span(result.start, result.end)}" * passages
        print(f"{result.score:6.2f}  {where}")
        for term in result.terms:
            hits = [hit for hit in result.matches if hit.query == term]
            times = [paint(clock(hit.start), TIME_COLOUR) + "?" * (not hit.accepted) for hit in hits[:_TIMES_SHOWN]]
            more = f" and {len(hits) - _TIMES_SHOWN} more" * (len(hits) > _TIMES_SHOWN)
            print(f"        {printable(term)}: {' '.join(times)}{more}")


def _print_json(name: str, results: Sequence[Ranked]) -> None:
    for result in results:
        row = asdict(result)
        row.update(file=from_here(result.file, Path.cwd()), id=name)
        for match in row["matches"]:
            del match["file"]
        print(json_module.dumps(row))


def _print_trec(name: str, results: Sequence[Ranked], tag: str, *, passages: bool) -> None:
    for result in results:
        document = from_here(result.file, Path.cwd()) + f"@{result.start:g}-{result.end:.0f}" * passages
        print(_field(name), "Q0", _field(document), result.rank, f"{result.score:.6f}", tag)


def _field(text: str) -> str:
    """With what would part or end it in per cent encoding."""
    return re.sub(r"[\s%\x00-\x1f\x7f-\x9f\udc80-\udcff]", lambda found: quote(os.fsencode(found[0])), text)
