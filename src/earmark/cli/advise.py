"""The command `advise`."""

import json as json_lines
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.cli.keywords import gather_keywords
from earmark.cli.options import Json
from earmark.cli.output import printable
from earmark.errors import EarmarkError
from earmark.records import Advice


def advise(  # noqa: PLR0913 - one parameter for each option
    words: Annotated[list[str] | None, Argument(metavar="WORD...", help="Words or phrases to choose among.")] = None,
    files: Annotated[
        list[Path] | None, Option("-f", "--file", metavar="FILE", help="More of them, one a line; - is stdin.")
    ] = None,
    min_score: Annotated[float | None, Option(min=0, max=1, metavar="P", help="Predict for this threshold.")] = None,
    live: Annotated[bool, Option("--live", help="Predict for `listen`, not for `find`.")] = False,
    index: Annotated[Path | None, Option(metavar="DIR", help="Learn the background speech from this index.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the best few, as PNG, SVG or PDF.")] = None,
    json: Json = False,
) -> None:
    """Predict how often a keyword will fire falsely, and how often it will be missed, before it is used."""
    from earmark.advice.plots import MOST_WORDS, draw_advice  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.advisor import Advisor, read_keyword  # noqa: PLC0415
    from earmark.figures import new_figure  # noqa: PLC0415

    if not (words or files):
        raise EarmarkError("no word was given; try `earmark advise meeting evening`")
    if plot:
        new_figure(plot)
    keywords = gather_keywords(words or [], files or [], read_keyword).with_aliases()
    advisor = Advisor(min_score=min_score, live=live, index=index)
    advice = advisor.advise(keywords)
    if json:
        print(*(json_lines.dumps(asdict(one)) for one in advice), sep="\n")
    else:
        _print_table(advice)
    if plot:
        draw_advice({one.word: advisor.predict(one.word) for one in advice[:MOST_WORDS]}, advisor.threshold, plot)


def _print_table(advice: Sequence[Advice]) -> None:
    width = max(len("word"), *(len(one.word) for one in advice))
    print(f"{'word':<{width}}  verdict  false an hour  missed  taken for it")
    for one in advice:
        false = f"{one.false_per_hour:.2f}" if one.false_per_hour >= 0.005 else "under 0.01"
        figures = f"{one.verdict:<7}  {false:>13}  {one.miss_rate:6.0%}"
        print(f"{printable(one.word):<{width}}  {figures}  {', '.join(one.confusions)}".rstrip())
