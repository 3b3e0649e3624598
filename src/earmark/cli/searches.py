"""The commands that search: `find`, `like` and `repeats`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices, output
from earmark.cli.holdings import refresh
from earmark.cli.keywords import Format, gather_keywords
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.options import (
    Count,
    Index,
    Json,
    Language,
    Lexicon,
    MinScore,
    Model,
    NamesOnly,
    Paths,
    SoundsLike,
    Weak,
)
from earmark.cli.progress import ProgressDisplay
from earmark.errors import EarmarkError
from earmark.evaluation.kwlist import Kwlist, write_kwslist

if TYPE_CHECKING:
    from earmark.archive import Search


@dataclass(frozen=True)
class _Report:
    weak: bool
    names_only: bool
    count: bool
    json: bool
    kwslist_for: Kwlist | None = None

    def show(self, search: Search[Any], *, several: bool, sections: bool = False, in_english: bool = False) -> int:
        """Prints the hits, and what an empty answer means. Returns the exit status."""
        tally = notices.Tally()
        shown = ([hit for hit in tally.add(hits) if hit.accepted or self.weak] for hits in search)
        if self.kwslist_for:
            files = [entry.file for entry in search.status.entries if entry.seconds]
            for line in write_kwslist(self.kwslist_for, files, map(tally.add, search)):
                print(line)
        elif self.names_only or self.count:
            everything = [hit for hits in shown for hit in hits]
            output.print_files(everything, count=self.count and not self.names_only, as_json=self.json)
        elif self.json:
            for hits in shown:
                output.print_json(hits)
        else:
            output.print_hits([hit for hits in shown for hit in hits], name_query=several, name_section=sections)
        sys.stdout.flush()
        notices.explain_search(search, tally, weak_shown=self.weak or bool(self.kwslist_for), in_english=in_english)
        return 0 if tally.accepted else 1 if search.status.seconds else 2


def find(  # noqa: PLR0913 - one parameter for each option
    arguments: Annotated[
        list[str] | None, Argument(metavar="TERM [PATH...]", help="With -e or -f, only paths.")
    ] = None,
    terms: Annotated[list[str] | None, Option("-e", "--term", metavar="TERM", help="A term. May be repeated.")] = None,
    term_files: Annotated[
        list[Path] | None, Option("-f", "--file", metavar="FILE", help="Terms, one a line; - is stdin.")
    ] = None,
    stem: Annotated[bool, Option("--stem", help="Find the other forms of each word, too.")] = False,
    sounds_like: SoundsLike = False,
    ipa: Annotated[bool, Option("--ipa", help="The terms are pronunciations in IPA.")] = False,
    xsampa: Annotated[bool, Option("--xsampa", help="The terms are pronunciations in X-SAMPA.")] = False,
    language: Language = None,
    lexicon: Lexicon = None,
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
    from earmark.query.reading import Reading, ReadingOptions  # noqa: PLC0415 - `--help` does without NumPy

    options = ReadingOptions(stem=stem, sounds_like=sounds_like, ipa=ipa, xsampa=xsampa, language=language)
    options["lexicon"] = read_lexicon(lexicon, Reading(**options).entry_phones) if lexicon else None
    reading = Reading(**options)
    arguments = list(arguments or [])
    if (json and form not in (None, Format.JSON)) or (form is Format.KWSLIST and (names_only or count)):
        raise EarmarkError(f"--format {form} is one output, and --json, -l and -c are others; choose one")
    if not (terms or term_files or arguments):
        raise EarmarkError("no term was given; try `earmark find TERM PATH`")
    keywords = gather_keywords(terms or ([] if term_files else [arguments.pop(0)]), term_files or [], reading.read)
    wanted = list(dict.fromkeys(keywords.terms.values()))
    paths = [Path(argument) for argument in arguments]
    archive = earmark.Archive(index, model=model)
    if paths:
        for term in wanted:  # a term that cannot be searched for should not wait for hours of indexing to say so
            reading.read(term)
        refresh(archive, paths)
    search = archive.search(wanted, *paths, min_score=min_score, **options)
    in_english = not (ipa or xsampa or reading.is_foreign)
    report = _Report(weak, names_only, count, json or form is Format.JSON, keywords if form is Format.KWSLIST else None)
    raise typer.Exit(report.show(search, several=len(wanted) > 1, in_english=in_english))


def like(  # noqa: PLR0913 - one parameter for each option
    clips: Annotated[list[str], Argument(metavar="CLIP...", help="A recording, or a span: FILE@1:02.5-1:04.")],
    within: Annotated[
        list[Path] | None, Option("--in", metavar="PATH", help="Search just this, indexing it first. May be repeated.")
    ] = None,
    together: Annotated[bool, Option("--together", help="The clips are takes of one word: pool them.")] = False,
    partial: Annotated[bool, Option("--partial", help="Any long enough section of a clip may match.")] = False,
    top: Annotated[int | None, Option(min=1, metavar="N", help="The best N, whatever their scores.")] = None,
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
            clips, *paths, together=together, partial=partial, top=top, min_score=min_score, progress=display.show
        )
    report = _Report(weak or bool(top), names_only, count, json)
    raise typer.Exit(report.show(search, several=len(clips) > 1 and not together, sections=partial))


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
