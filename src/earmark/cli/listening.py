"""The options that say what to listen for, which `listen` and `wyoming` share."""

import os
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import earmark
from earmark.cli.notices import warn
from earmark.cli.progress import ProgressDisplay
from earmark.cli.text_file import read_entries
from earmark.errors import QueryError
from earmark.records import Verdict

if TYPE_CHECKING:
    from earmark.listener import Listener, ListenOptions

Words = Annotated[list[str] | None, Option("--word", metavar="PHRASE", help="A wake phrase. May be repeated.")]
Examples = Annotated[
    list[str] | None,
    Option("--example", metavar="[PHRASE=]CLIP", help="A take of a wake phrase, in any language. May be repeated."),
]
GrammarFile = Annotated[Path | None, Option("--grammar", metavar="FILE", help="Commands, as hassil's YAML.")]
FillerStyle = Annotated[
    str | None,
    Option("--fillers", metavar="STYLE", help="dialogue, lecture, or a file from `earmark fillers`. Default: both."),
]
Magic = Annotated[str | None, Option(metavar="WORD", help="Accept a command only after this word.")]
LeastScore = Annotated[float | None, Option("--min-score", min=0, max=1, metavar="P", help="Accept from this score.")]
FalseRate = Annotated[
    float | None, Option(metavar="X", help="Set each --word's threshold for so many false alarms an hour of talk.")
]
Explain = Annotated[bool, Option("--explain", help="Say why each candidate was accepted or rejected.")]


def open_listener(
    words: list[str] | None, examples: list[str] | None, grammar: Path | None, options: ListenOptions
) -> Listener:
    from earmark.query.fillers import STYLES  # noqa: PLC0415 - `--help` does without NumPy

    if isinstance(style := options.get("fillers"), str) and style not in STYLES:
        options["fillers"] = read_fillers(Path(style))
    with ProgressDisplay(Path()) as display:
        options["progress"] = display.show
        listener = earmark.Listener(words or (), examples=_takes(examples or []), grammar=grammar, **options)
    for one in listener.advice:
        if one.verdict is Verdict.POOR:
            rivals = f", as on {', '.join(map(repr, one.confusions[:3]))}" * bool(one.confusions)
            figures = f"{one.false_per_hour:.2g} false alarms an hour of talk{rivals}, and {one.miss_rate:.0%} missed"
            warn(f"{one.word!r} is a poor wake phrase: expect {figures}; try a longer one")
    return listener


def read_fillers(path: Path) -> list[str]:
    if not (entries := read_entries(path)):
        raise QueryError(f"{path}: there are no phrases in it; write one a line")
    if entries[0][1].startswith("{"):
        raise QueryError(f"{path}: this is JSON; write one phrase a line, as `earmark fillers` does without --json")
    return [phrase for _, phrase in entries]


def _takes(examples: list[str]) -> dict[str, list[str]]:
    """A clip with no phrase before it is named after its file."""
    from earmark.query.clip import parse_clip  # noqa: PLC0415 - as above

    takes = defaultdict(list)
    for example in examples:
        name, _, clip = example.partition("=")
        if not clip or not name or os.path.exists(parse_clip(example).file):
            name, clip = parse_clip(example).file.stem, example
        takes[name].append(clip)
    return takes
