"""The commands. Each imports the library only when it runs, so that `--help` is quick."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

import earmark
from earmark.cli import notices, output
from earmark.cli.progress import ProgressDisplay
from earmark.cli.term_file import read_terms
from earmark.errors import EarmarkError
from earmark.records import State

if TYPE_CHECKING:
    from earmark.archive import Archive


class _Commands(TyperGroup):
    """Ends a command as grep would: status 2 with one line for an error, and quietly when the reader has gone."""

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except EarmarkError as error:
            notices.say(f"earmark: {error}")
            raise typer.Exit(2) from error
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail again
            if isinstance(error, BrokenPipeError):
                raise typer.Exit from error
            notices.say(f"earmark: {error.filename or 'cannot write the output'}: {error.strerror}")
            raise typer.Exit(2) from error


app = typer.Typer(
    cls=_Commands,
    help="Grep for speech: index audio and video once, then find any word, name or phrase.",
    epilog="Example: earmark find Kawahara talks/",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Index = Annotated[
    Path | None,
    Option(
        "--index",
        metavar="DIR",
        help="The index. Default: EARMARK_INDEX, else the nearest .earmark upward, else a new one here.",
    ),
]
Model = Annotated[
    Path | None, Option("--model", metavar="DIR", help="A local copy of the model, for machines that are never online.")
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Recordings, or folders of them.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # noqa: PLC0415 - slow to import

        print(f"earmark {version('earmark')}")
        raise typer.Exit


@app.callback()
def _options(_: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    pass


@app.command("index", epilog="Example: earmark index talks/ interview.mp4")
def index_command(
    paths: Paths,
    workers: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="Threads. Default: one for each core.")
    ] = None,
    index: Index = None,
    model: Model = None,
) -> None:
    """Add recordings to the index, or refresh them."""
    archive = earmark.Archive(index, model=model)
    if not _refresh(archive, paths, workers):
        notices.say(
            f"Nothing new to index in {output.shown(archive.index)}: it has {notices.holdings(archive.status(*paths))}."
        )
    raise typer.Exit(2 if archive.status(*paths).count(State.FAILED) else 0)


@app.command(epilog='Example: earmark find "Dr. Kawahara" talks/')
def find(  # noqa: PLR0913 - one parameter for each option
    arguments: Annotated[
        list[str] | None, Argument(metavar="TERM [PATH...]", help="With -e or -f, only paths.")
    ] = None,
    terms: Annotated[list[str] | None, Option("-e", "--term", metavar="TERM", help="A term. May be repeated.")] = None,
    term_files: Annotated[
        list[Path] | None, Option("-f", "--file", metavar="FILE", help="Terms, one a line; - is stdin.")
    ] = None,
    min_score: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="Accept the hits that score at least P.")
    ] = None,
    weak: Annotated[bool, Option("--all", help="Show the weaker candidates too.")] = False,
    names_only: Annotated[
        bool, Option("-l", "--files-with-matches", help="Print only the files that have hits.")
    ] = False,
    count: Annotated[bool, Option("-c", "--count", help="Print only the number of hits in each file.")] = False,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Find a word, name or phrase in the index, or just in PATH, which is indexed first if need be."""
    from earmark.query.terms import parse_term  # noqa: PLC0415

    arguments = list(arguments or [])
    wanted = [*(terms or []), *(term for file in term_files or [] for term in read_terms(file))]
    if not wanted and not arguments:
        raise EarmarkError("no term was given; try `earmark find TERM PATH`")
    wanted = list(dict.fromkeys(wanted or [arguments.pop(0)]))
    paths = [Path(argument) for argument in arguments]
    archive = earmark.Archive(index, model=model)
    if paths:
        for term in wanted:  # a term that cannot be searched for should not wait for hours of indexing to say so
            parse_term(term)
        _refresh(archive, paths)

    search = archive.search(wanted, *paths, min_score=min_score)
    tally = notices.Tally()
    shown = ([hit for hit in tally.add(hits) if hit.accepted or weak] for hits in search)
    if names_only or count:
        output.print_files([hit for hits in shown for hit in hits], count=count and not names_only, as_json=json)
    elif json:
        for hits in shown:
            output.print_json(hits)
    else:
        output.print_hits([hit for hits in shown for hit in hits], name_query=len(wanted) > 1)
    sys.stdout.flush()
    notices.explain_search(search, tally, weak_shown=weak)
    raise typer.Exit(0 if tally.accepted else 1 if search.status.seconds else 2)


@app.command(epilog="Example: earmark transcript interview.mp4")
def transcript(paths: Paths, json: Json = False, index: Index = None, model: Model = None) -> None:
    """Print the model's best guess, with times. --json gives each word's own."""
    archive = earmark.Archive(index, model=model)
    _refresh(archive, paths)
    words = archive.transcript(*paths)
    (output.print_json if json else output.print_transcript)(words)
    if not words:
        status = archive.status(*paths)
        notices.say(f"No speech was heard in {notices.holdings(status)}.")
        raise typer.Exit(1 if status.seconds else 2)


@app.command(epilog="Example: earmark status --all")
def status(
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH...]", help="Only these files and folders.")] = None,
    everything: Annotated[bool, Option("--all", help="List every file, the indexed and the skipped too.")] = False,
    json: Json = False,
    index: Index = None,
) -> None:
    """Show what the index holds, and which files failed or are pending."""
    archive = earmark.Archive(index)
    held = archive.status(*paths or [])
    if not held.entries:
        raise EarmarkError(f"{output.shown(archive.index)}: nothing is indexed there; start with `earmark index PATH`")
    if json:
        output.print_json(held.entries)
    else:
        print(f"{output.shown(archive.index)}: {notices.holdings(held, skipped=True)}")
        output.print_entries(held.entries, everything=everything)


def _refresh(archive: "Archive", paths: list[Path], workers: int | None = None) -> bool:
    """Whether there was anything to do."""
    with ProgressDisplay(archive.index) as display:
        changed = archive.add(*paths, workers=workers, progress=display.show)
    if notices.report_indexing(changed, archive.index):
        return True
    entries = archive.status(*paths).entries
    if all(entry.state is State.SKIPPED for entry in entries):
        cause = entries[0].problem if len(entries) == 1 and paths[0].is_file() else "there are no recordings there"
        raise EarmarkError(f"{', '.join(map(str, paths))}: {cause}")
    return False


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]  # a file's name may be any bytes
    # Loading Numba makes many objects and no garbage. Looking for some, then and at exit, would slow a search.
    gc.set_threshold(300_000)
    try:
        app(prog_name="earmark")
    finally:
        gc.freeze()
