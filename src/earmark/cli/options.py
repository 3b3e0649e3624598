"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Index = Annotated[
    list[Path] | None,
    Option(
        "--index",
        metavar="DIR",
        help="The index; repeat it to search several. Default: EARMARK_INDEX, else the nearest .earmark upward, else a"
        " new one here.",
    ),
]
Model = Annotated[
    Path | None, Option("--model", metavar="DIR", help="A local copy of the model, for machines that are never online.")
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Recordings, or folders of them.")]
MinScore = Annotated[float | None, Option(min=0, max=1, metavar="P", help="Accept the hits that score at least P.")]
Weak = Annotated[bool, Option("--all", help="Show the weaker candidates too.")]
SoundsLike = Annotated[bool, Option("--sounds-like", help="Find whatever sounds the same, too.")]
Language = Annotated[str | None, Option(metavar="CODE", help="The terms' language, such as de or ru.")]
Lexicon = Annotated[
    Path | None, Option(metavar="FILE", envvar="EARMARK_LEXICON", help="Names, with how they are said.")
]
Globs = Annotated[
    list[str] | None,
    Option("-g", "--glob", metavar="GLOB", help="Only paths that match, or with a leading ! do not. May be repeated."),
]
Since = Annotated[
    str | None, Option(metavar="DATE", help="Only files last changed in or after this day, month or year.")
]
Until = Annotated[str | None, Option(metavar="DATE", help="Only files last changed in or before it.")]
NamesOnly = Annotated[bool, Option("-l", "--files-with-matches", help="Print only the files that have hits.")]
Count = Annotated[bool, Option("-c", "--count", help="Print only the number of hits in each file, or of each query.")]
