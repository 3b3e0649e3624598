"""The commands that search: `find`, `like` and `repeats`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices, output
from earmark.cli.exporting import AddTo, Destination, Folder, Form, Pad, Recording, choose_format, format_option
from earmark.cli.holdings import refresh
from earmark.cli.keywords import gather_keywords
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

if TYPE_CHECKING:
    from earmark.archive import Archive

_ANNOTATION_ENDINGS = (".eaf", ".textgrid")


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
    form: Annotated[str | None, format_option("kwslist")] = None,
    folder: Folder = None,
    pad: Pad = 2,
    add_to: AddTo = None,
    recording: Recording = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find a word, name or phrase.

    It searches the index or just PATH, which is indexed first if need be.
    """
    from earmark.query.options import FindOptions, read_options  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.query.selection import Filter  # noqa: PLC0415

    options = FindOptions(stem=stem, sounds_like=sounds_like, ipa=ipa, xsampa=xsampa, language=language)
    options["lexicon"] = read_lexicon(lexicon, read_options(options)[0].entry_phones) if lexicon else None
    options |= FindOptions(near=near, without=without, within=within, sort=sort, limit=limit, min_score=min_score)
    options |= FindOptions(glob=globs, since=since, until=until)
    reading, _ = read_options(options)
    arguments = list(arguments or [])
    form = choose_format(form, json=json, own=["kwslist"])
    _check_one_output(form, add_to, summary=names_only or count)
    destination = Destination.of(form, folder, add_to, recording, pad)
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
        form == "json",
        by_query=len(wanted) > 1 or bool(term_files),
        by_score=sort is Order.SCORE,
        limit=limit,
        kwslist_for=keywords if form == "kwslist" else None,
        destination=destination,
    )
    raise typer.Exit(report.show(search, in_english=in_english, own_line=min_score is None))


def like(  # noqa: PLR0913 - one parameter for each option
    clips: Annotated[
        list[str], Argument(metavar="CLIP...", help="A recording, a span (FILE@1:02.5-1:04), or an ELAN or Praat file.")
    ],
    within: Annotated[
        list[Path] | None, Option("--in", metavar="PATH", help="Search just this, indexing it first. May be repeated.")
    ] = None,
    together: Annotated[bool, Option("--together", help="The clips are takes of one word: pool them.")] = False,
    partial: Annotated[bool, Option("--partial", help="Any long enough section of a clip may match.")] = False,
    top: Annotated[int | None, Option(min=1, metavar="N", help="The best N, whatever their scores.")] = None,
    tier: Annotated[str | None, Option(metavar="NAME", help="The ELAN or Praat tier that has the examples.")] = None,
    labels: Annotated[
        list[str] | None, Option("--label", metavar="TEXT", help="Only this label of the tier. May be repeated.")
    ] = None,
    globs: Globs = None,
    since: Since = None,
    until: Until = None,
    min_score: MinScore = None,
    weak: Weak = False,
    names_only: NamesOnly = False,
    count: Count = False,
    form: Form = None,
    folder: Folder = None,
    pad: Pad = 2,
    add_to: AddTo = None,
    recording: Recording = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find where a spoken example is said again, in any language."""
    form = choose_format(form, json=json)
    _check_one_output(form, add_to, summary=names_only or count)
    destination = Destination.of(form, folder, add_to, recording, pad)
    archive, paths, clips = earmark.Archive(index, model=model), within or [], list(dict.fromkeys(clips))
    annotated = [clip.lower().endswith(_ANNOTATION_ENDINGS) for clip in clips]
    if (tier is not None or labels or any(annotated)) and not all(annotated):
        raise EarmarkError(
            f"{clips[annotated.index(False)]}: examples on a tier come only from .eaf and .TextGrid files"
        )
    takes = _labelled_takes(archive, clips, tier, labels or [], recording) if all(annotated) else None
    if paths:
        refresh(archive, paths)
    with ProgressDisplay(archive.index) as display:
        search = archive.search_like(
            takes or clips,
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
    if search.left_out:
        left_out = notices.plural(len(search.left_out), "example")
        notices.warn(f"left out {left_out}, such as {search.left_out[0]}")
    report = Report(
        weak or bool(top),
        names_only,
        count,
        form == "json",
        by_query=len(search.queries) > 1 or bool(takes),
        by_score=bool(top),
        destination=destination,
    )
    raise typer.Exit(report.show(search, sections=partial))


def _check_one_output(form: str | None, add_to: Path | None, *, summary: bool) -> None:
    if summary and (add_to or form not in (None, "json")):
        asked = "--add-to" if add_to else f"--format {form}"
        raise EarmarkError(f"{asked} is one output, and -l and -c are others; choose one")


def _labelled_takes(
    archive: Archive, files: list[str], tier: str | None, labels: list[str], recording: Path | None
) -> dict[str, list[str]]:
    """Their recordings are indexed, so that each is heard once however many examples it has."""
    from earmark.export import Annotations, labelled_takes  # noqa: PLC0415 - a plain search does without it

    if recording and len(files) > 1:
        raise EarmarkError("--recording is that of one ELAN or Praat file; give one at a time")
    annotations, status = [Annotations(file, recording=recording) for file in files], archive.status()
    takes = labelled_takes(annotations, status, tier=tier, labels=labels)
    indexed = {entry.file for entry in status.entries if entry.seconds}
    recordings = [one.recording(status) for one in annotations]
    if at_hand := [file for file in recordings if file.exists() or file not in indexed]:
        refresh(archive, at_hand)
    return takes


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
    """Find what is said more than once, in or across recordings."""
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
