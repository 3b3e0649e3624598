"""The commands about what the index holds: `index` and `status`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict, Unpack

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices, output
from earmark.cli.options import Index, Json, Lexicon, MinScore, Model, Paths
from earmark.cli.progress import ProgressDisplay
from earmark.errors import EarmarkError, ReadOnlyError
from earmark.records import Device, State

if TYPE_CHECKING:
    from earmark.archive import Archive


class Crewing(TypedDict, total=False):
    """Who runs the model."""

    workers: int | None
    device: Device
    cluster: str | None


def index_command(  # noqa: PLR0913 - one parameter for each option
    paths: Paths,
    watch: Annotated[bool, Option("--watch", help="Go on, and index files as they arrive.")] = False,
    terms: Annotated[
        list[str] | None, Option("-e", "--term", metavar="TERM", help="With --watch: print its hits in new recordings.")
    ] = None,
    term_files: Annotated[
        list[Path] | None, Option("-f", "--file", metavar="FILE", help="With --watch: such terms, one a line.")
    ] = None,
    min_score: MinScore = None,
    lexicon: Lexicon = None,
    settle: Annotated[
        float | None, Option(metavar="SECONDS", help="With --watch: how long a file must stay unchanged. Default: 5.")
    ] = None,
    prune: Annotated[bool, Option("--prune", help="Remove the files that were deleted, and their speech.")] = False,
    force: Annotated[bool, Option("--force", help="With --prune: even if their drive may be only absent.")] = False,
    workers: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="Threads. Default: one for each core.")
    ] = None,
    device: Annotated[
        Device, Option(case_sensitive=False, help="auto takes an NVIDIA GPU if one works.")
    ] = Device.AUTO,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the model on the workers of this Dask scheduler.")
    ] = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Add recordings to the index, or refresh them."""
    for mistaken, advice in (
        ((terms or term_files or settle is not None) and not watch, "-e, -f and --settle are for --watch; add that"),
        (min_score is not None and not (terms or term_files), "--min-score is for alerts; add --watch and -e or -f"),
        (index and len(index) > 1, "several indexes can be searched, but one is written; give --index once"),
        (cluster and workers, "a cluster's workers set their own threads; leave out --workers"),
        (force and not prune, "--force is for --prune; add that"),
        (prune and watch, "a watcher never removes anything; run --prune by itself"),
        (json and not (watch or prune), "--json is for --watch and --prune; `earmark status --json` lists the files"),
    ):
        if mistaken:
            raise EarmarkError(advice)
    archive = earmark.Archive(index, model=model)
    crew = Crewing(workers=workers, device=device, cluster=cluster)
    if watch:
        from earmark.cli.upkeep import read_alerts, show_arrivals  # noqa: PLC0415 - other commands do without it

        wanted, names = read_alerts(terms or [], term_files or [], lexicon)
        with ProgressDisplay(archive.index) as display:
            arrivals = archive.watch(
                *paths,
                terms=wanted,
                settle=settle,
                **crew,
                progress=display.show,
                min_score=min_score,
                lexicon=names,
            )
            notices.say(f"Watching {', '.join(map(str, paths))}; Ctrl-C stops.")
            show_arrivals(arrivals, display, archive.index, as_json=json)
        return
    if prune:
        from earmark.cli.upkeep import show_pruning  # noqa: PLC0415

        # First, because it may make the room that indexing needs.
        with ProgressDisplay(archive.index) as display:
            pruning = archive.prune(*paths, force=force, progress=display.show)
        show_pruning(pruning, archive.index, as_json=json)
        with ProgressDisplay(archive.index) as display:
            changed = archive.add(*filter(os.path.exists, paths), **crew, progress=display.show)
        notices.report_indexing(changed, archive.index)
        raise typer.Exit(2 if changed.count(State.FAILED) else 0)
    worked = refresh(archive, paths, must_write=True, **crew)
    held = archive.status(*paths)
    if not worked:
        notices.say(f"Nothing new to index in {output.shown(archive.index)}: it has {notices.holdings(held)}.")
    raise typer.Exit(2 if held.count(State.FAILED) else 0)


def status(
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH...]", help="Only these files and folders.")] = None,
    everything: Annotated[bool, Option("--all", help="List every file, the indexed and the skipped too.")] = False,
    check: Annotated[bool, Option("--check", help="Verify every file of the index, and name what is damaged.")] = False,
    json: Json = False,
    index: Index = None,
) -> None:
    """Show what the index holds, and what failed or is pending."""
    if check and (paths or everything):
        raise EarmarkError("--check verifies the whole index; leave out the paths and --all")
    archive = earmark.Archive(index)
    if check:
        from earmark.cli.upkeep import show_damage  # noqa: PLC0415 - other commands do without it

        with ProgressDisplay(archive.index) as display:
            damages = archive.check(progress=display.show)
        if damages or archive.status().entries:
            raise typer.Exit(show_damage(damages, as_json=json))
    held = archive.status(*paths or [])
    if not held.entries:
        raise EarmarkError(f"{output.shown(archive.index)}: nothing is indexed there; start with `earmark index PATH`")
    if json:
        output.print_json(held.entries)
    else:
        print(f"{output.shown(archive.index)}: {notices.holdings(held, skipped=True)}")
        output.print_entries(held.entries, everything=everything)


def refresh(archive: Archive, paths: list[Path], *, must_write: bool = False, **crew: Unpack[Crewing]) -> bool:
    """Whether there was anything to do. A read-only index that has some of the paths is searched as it is."""
    try:
        with ProgressDisplay(archive.index) as display:
            changed = archive.add(*paths, **crew, progress=display.show)
    except ReadOnlyError as error:
        if must_write or not archive.status(*paths).seconds:
            raise
        notices.warn(str(error))
        return False
    if notices.report_indexing(changed, archive.index):
        return True
    entries = archive.status(*paths).entries
    if all(entry.state is State.SKIPPED for entry in entries):
        cause = entries[0].problem if len(entries) == 1 and paths[0].is_file() else "there are no recordings there"
        raise EarmarkError(f"{', '.join(map(str, paths))}: {cause}")
    return False
