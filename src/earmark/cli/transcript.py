"""The command `transcript`."""

from typing import Annotated

import typer
from typer import Option

import earmark
from earmark.cli import notices, output
from earmark.cli.exporting import AddTo, Destination, Folder, Form, Recording, choose_format
from earmark.cli.holdings import refresh
from earmark.cli.options import Index, Json, Model, Paths
from earmark.records import Notation

# Enough to keep the short pauses between lines on an editor's timeline.
_PAD_SECONDS = 0.5


def transcript(  # noqa: PLR0913 - one parameter for each option
    paths: Paths,
    phones: Annotated[bool, Option("--phones", help="Print phones instead of words.")] = False,
    notation: Annotated[
        Notation | None, Option(case_sensitive=False, help="How phones are written; implies --phones. Default: ipa.")
    ] = None,
    form: Form = None,
    folder: Folder = None,
    add_to: AddTo = None,
    recording: Recording = None,
    json: Json = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Print the model's best guess, with times. --json gives each word's own."""
    form = choose_format(form, json=json)
    destination = Destination.of(form, folder, add_to, recording, _PAD_SECONDS)
    archive = earmark.Archive(index, model=model)
    refresh(archive, paths)
    words = archive.transcript(*paths, phones=notation or (Notation.IPA if phones else None))
    if destination:
        destination.check(status := archive.status(*paths))
        destination.write(words, status)
    else:
        (output.print_json if form == "json" else output.print_transcript)(words)
    if not words:
        status = archive.status(*paths)
        notices.say(f"No speech was heard in {notices.holdings(status)}.")
        raise typer.Exit(1 if status.seconds else 2)
