"""The program. Each command imports the library only when it runs, so that `--help` is quick."""

import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from earmark.cli import (
    advise,
    clip,
    evaluate,
    fillers,
    holdings,
    listen,
    notices,
    rank,
    searches,
    serve,
    transcript,
    wyoming,
)
from earmark.errors import EarmarkError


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

app.command("index", epilog="Example: earmark index talks/ interview.mp4")(holdings.index_command)
app.command(epilog='Example: earmark find "Dr. Kawahara" talks/')(searches.find)
app.command(epilog="Example: earmark like talk.mp4@1:02.5-1:04")(searches.like)
app.command(epilog='Example: earmark rank "the budget for the radio archive"')(rank.rank)
app.command(epilog="Example: earmark repeats takes/")(searches.repeats)
app.command(epilog="Example: earmark transcript interview.mp4")(transcript.transcript)
app.command(epilog="Example: earmark find Kawahara --json | earmark clip --reel kawahara.mp4")(clip.clip)
app.command(epilog='Example: earmark advise --live computer "hey pixel"')(advise.advise)
app.command("eval", epilog="Example: earmark eval talk.srt talk.mp4")(evaluate.evaluate)
app.command(epilog="Example: earmark serve talks/")(serve.serve)
app.command(epilog="Example: earmark status --all")(holdings.status)
app.command(epilog='Example: earmark listen --word "hey computer" --grammar examples/coffee.yaml')(listen.listen)
app.command(epilog="Example: earmark wyoming --word jarvis --grammar home.yaml")(wyoming.wyoming)
app.command(epilog="Example: earmark fillers meetings.txt > fillers.txt")(fillers.fillers)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # noqa: PLC0415 - slow to import

        print(f"earmark {version('earmark')}")
        raise typer.Exit


@app.callback()
def _options(_: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A term may have any letter, and a file's name any bytes.
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    # Loading Numba makes many objects and no garbage. Looking for some, then and at exit, would slow a search.
    gc.set_threshold(300_000)
    try:
        app(prog_name="earmark")
    finally:
        gc.freeze()
