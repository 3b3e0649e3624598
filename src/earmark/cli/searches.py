"""The commands that search: `find`, `like` and `repeats`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices, output
from earmark.cli.holdings import refresh
from earmark.cli.keywords import Format, gather_keywords
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.options import (
    Count,
    Globs,
    Index,
    Json,
    Language,
    Lexicon,
    MinScore,
    Model,
    NamesOnly,
    Paths,
    Since,
    SoundsLike,
    Until,
    Weak,
)
from earmark.cli.progress import ProgressDisplay
from earmark.cli.report import Report
from earmark.errors import EarmarkError
from earmark.records import Order


def find(  # noqa: PLR0913 - one parameter for each option
    arguments: Annotated[
        list[str] | None, Argument(metavar="TERM [PATH...]", help="With -e or -f, only paths.")
    ] = None,
    terms: Annotated[list[str] | None, Option("-e", "--term", metavar="TERM", help="A term. May be repeated.")] = None,
    term_files: Annotated[
        list[Path] | None,
        Option("-f", "--file", metavar="FILE", help="Terms, one a line, with any aliases; - is stdin."),
    ] = None,
    stem: Annotated[bool, Option("--stem", help="Find the other forms of each word, too.")] = False,
    sounds_like: SoundsLike = False,
    ipa: Annotated[bool, Option("--ipa", help="The terms are pronunciations in IPA.")] = False,
    xsampa: Annotated[bool, Option("--xsampa", help="The terms are pronunciations in X-SAMPA.")] = False,
    language: Language = None,
    lexicon: Lexicon = None,
    near: Annotated[list[str] | None, Option(metavar="TERM", help="Only hits near this. May be repeated.")] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="TERM", help="No hits in a recording with this. May be repeated.")
    ] = None,
    within: Annotated[
        float | None, Option(metavar="SECONDS", help="How far --near and --not reach. Default: 10 for --near.")
    ] = None,
    globs: Globs = None,
    since: Since = None,
    until: Until = None,
    sort: Annotated[Order, Option(case_sensitive=False, help="score puts the surest first.")] = Order.FILE,
    limit: Annotated[int | None, Option("-m", "--limit", min=1, metavar="N", help="Stop at N hits a term.")] = None,
    min_score: MinScore = None,
    weak: Weak = False,
    names_only: NamesOnly = False,
    count: Count = False,
    form: Annotated[Format | None, Option("--format", case_sensitive=False, help="Default: text.")] = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find a word, name or phrase in the index, or just in PATH, which is indexed first if need be."""
    from earmark.query.options import FindOptions, read_options  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.query.selection import Filter  # noqa: PLC0415

    options = FindOptions(stem=stem, sounds_like=sounds_like, ipa=ipa, xsampa=xsampa, language=language)
    options["lexicon"] = read_lexicon(lexicon, read_options(options)[0].entry_phones) if lexicon else None
    options |= FindOptions(near=near, without=without, within=within, sort=sort, limit=limit, min_score=min_score)
    options |= FindOptions(glob=globs, since=since, until=until)
    reading, _ = read_options(options)
    arguments = list(arguments or [])
    if (json and form not in (None, Format.JSON)) or (form is Format.KWSLIST and (names_only or count)):
        raise EarmarkError(f"--format {form} is one output, and --json, -l and -c are others; choose one")
    if not (terms or term_files or arguments):
        raise EarmarkError("no term was given; try `earmark find TERM PATH`")
    keywords = gather_keywords(terms or ([] if term_files else [arguments.pop(0)]), term_files or [], reading.read)
    wanted = {term: keywords.aliases.get(term, []) for term in keywords.terms.values()}
    paths = [Path(argument) for argument in arguments]
    archive = earmark.Archive(index, model=model)
    if paths:
        Filter.of(options)  # a mistake should not wait for hours of indexing to be pointed out
        for term, aliases in wanted.items():
            reading.read(term, aliases)
        refresh(archive, paths)
    search = archive.search(wanted, *paths, **options)
    in_english = not (ipa or xsampa or reading.is_foreign)
    report = Report(
        weak,
        names_only,
        count,
        json or form is Format.JSON,
        by_query=len(wanted) > 1 or bool(term_files),
        by_score=sort is Order.SCORE,
        limit=limit,
        kwslist_for=keywords if form is Format.KWSLIST else None,
    )
    raise typer.Exit(report.show(search, in_english=in_english, own_line=min_score is None))


def like(  # noqa: PLR0913 - one parameter for each option
    clips: Annotated[list[str], Argument(metavar="CLIP...", help="A recording, or a span: FILE@1:02.5-1:04.")],
    within: Annotated[
        list[Path] | None, Option("--in", metavar="PATH", help="Search just this, indexing it first. May be repeated.")
    ] = None,
    together: Annotated[bool, Option("--together", help="The clips are takes of one word: pool them.")] = False,
    partial: Annotated[bool, Option("--partial", help="Any long enough section of a clip may match.")] = False,
    top: Annotated[int | None, Option(min=1, metavar="N", help="The best N, whatever their scores.")] = None,
    globs: Globs = None,
    since: Since = None,
    until: Until = None,
    min_score: MinScore = None,
    weak: Weak = False,
    names_only: NamesOnly = False,
    count: Count = False,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find where a spoken example is said again, in any language."""
    archive, paths, clips = earmark.Archive(index, model=model), within or [], list(dict.fromkeys(clips))
    if paths:
        refresh(archive, paths)
    with ProgressDisplay(archive.index) as display:
        search = archive.search_like(
            clips,
            *paths,
            together=together,
            partial=partial,
            top=top,
            min_score=min_score,
            progress=display.show,
            glob=globs,
            since=since,
            until=until,
        )
    report = Report(weak or bool(top), names_only, count, json, by_query=len(search.queries) > 1, by_score=bool(top))
    raise typer.Exit(report.show(search, sections=partial))


def repeats(
    paths: Paths,
    digest: Annotated[bool, Option("--digest", help="Sum up each recording by its most repeated phrases.")] = False,
    min_seconds: Annotated[
        float | None, Option(metavar="S", help="The shortest repeat. Default: 1.5, or 0.8 with --digest.")
    ] = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find the stretches that are spoken more than once, within or across recordings."""
    archive = earmark.Archive(index, model=model)
    refresh(archive, paths)
    groups = archive.repeats(*paths, min_seconds=min_seconds, digest=digest)
    if json:
        output.print_json(repeat for group in groups for repeat in group)
    else:
        output.print_repeats(groups, digest=digest)
    if not groups:
        status = archive.status(*paths)
        notices.say(f"Nothing is repeated in {notices.holdings(status)}.")
        raise typer.Exit(1 if status.seconds else 2)
