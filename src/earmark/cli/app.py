"""The program. Each command imports the library only when it runs, so that `--help` is quick."""

import gc
import os
import sys
from collections.abc import Container
from importlib import import_module
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from earmark.cli import notices
from earmark.errors import EarmarkError

# For each command: its module, its function and an example.
_COMMANDS = {
    "index": ("holdings", "index_command", "earmark index talks/ interview.mp4"),
    "find": ("searches", "find", 'earmark find "Dr. Kawahara" talks/'),
    "like": ("searches", "like", "earmark like talk.mp4@1:02.5-1:04"),
    "rank": ("rank", "rank", 'earmark rank "the budget for the radio archive"'),
    "repeats": ("searches", "repeats", "earmark repeats takes/"),
    "transcript": ("transcript", "transcript", "earmark transcript interview.mp4"),
    "clip": ("clip", "clip", "earmark find Kawahara --json | earmark clip --reel kawahara.mp4"),
    "advise": ("advise", "advise", 'earmark advise --live computer "hey pixel"'),
    "eval": ("evaluate", "evaluate", "earmark eval talk.srt talk.mp4"),
    "serve": ("serve", "serve", "earmark serve talks/"),
    "status": ("holdings", "status", "earmark status --all"),
    "listen": ("listen", "listen", 'earmark listen --word "hey computer" --grammar examples/coffee.yaml'),
    "wyoming": ("wyoming", "wyoming", "earmark wyoming --word jarvis --grammar home.yaml"),
    "fillers": ("fillers", "fillers", "earmark fillers meetings.txt > fillers.txt"),
}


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


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # noqa: PLC0415 - slow to import

        print(f"earmark {version('earmark')}")
        raise typer.Exit


def _options(_: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    pass


def make_app(names: Container[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        callback=_options,
        help="Grep for speech: index audio and video once, then find any word, name or phrase.",
        epilog="Example: earmark find Kawahara talks/",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (module, function, example) in _COMMANDS.items():
        if name in names:
            app.command(name, epilog=f"Example: {example}")(getattr(import_module(f"earmark.cli.{module}"), function))
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A term may have any letter, and a file's name any bytes.
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    # Loading Numba makes many objects and no garbage. Looking for some, then and at exit, would slow a search.
    gc.set_threshold(300_000)
    try:
        # Only the command that is named is loaded, so that a search does not pay for the others.
        make_app(_COMMANDS.keys() & sys.argv[1:2] or _COMMANDS)(prog_name="earmark")
    finally:
        gc.freeze()
