"""The command `fillers`."""

import json as json_lines
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from earmark.cli.notices import say
from earmark.cli.options import Json
from earmark.cli.output import printable
from earmark.cli.text_file import read_text

Files = list[Path] | None


def fillers(
    texts: Annotated[list[Path], Argument(metavar="TEXT...", help="Transcripts in one speaking style; - is stdin.")],
    masks: Annotated[Files, Option("--mask", metavar="FILE", help="Task words to leave out, one a line.")] = None,
    others: Annotated[Files, Option("--also-in", metavar="TEXT", help="Keep only phrases that this has too.")] = None,
    coverage: Annotated[float, Option(metavar="SHARE", help="The least share of the text for a phrase.")] = 0.001,
    characters: Annotated[
        bool | None, Option("--characters/--words", help="The units. Default: characters if there are few spaces.")
    ] = None,
    json: Json = False,
) -> None:
    """Learn filler phrases from transcripts, for `listen --fillers`."""
    from earmark.query.fillers import Learning, learn_fillers  # noqa: PLC0415 - `--help` does without NumPy

    learning = Learning(_lines(masks or []), _lines(others) if others else None, coverage, characters)
    phrases = learn_fillers(_lines(texts), learning)
    for phrase in phrases:
        print(json_lines.dumps({"phrase": phrase}) if json else printable(phrase))
    if not phrases:
        say("No phrase is frequent enough. Give more text, or a lower --coverage.")
        raise typer.Exit(1)


def _lines(paths: list[Path]) -> list[str]:
    return [line for path in paths for line in read_text(path).splitlines()]
