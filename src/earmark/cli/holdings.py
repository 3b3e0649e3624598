"""The commands about what the index holds: `index` and `status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import earmark
from earmark.cli import notices, output
from earmark.cli.options import Index, Json, Model, Paths
from earmark.cli.progress import ProgressDisplay
from earmark.errors import EarmarkError
from earmark.records import State

if TYPE_CHECKING:
    from earmark.archive import Archive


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
    if not refresh(archive, paths, workers):
        notices.say(
            f"Nothing new to index in {output.shown(archive.index)}: it has {notices.holdings(archive.status(*paths))}."
        )
    raise typer.Exit(2 if archive.status(*paths).count(State.FAILED) else 0)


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


def refresh(archive: Archive, paths: list[Path], workers: int | None = None) -> bool:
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
