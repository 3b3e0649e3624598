"""The command `advise`."""

import json as json_lines
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.cli.keywords import gather_keywords
from earmark.cli.notices import say
from earmark.cli.options import Json
from earmark.cli.output import printable
from earmark.errors import EarmarkError
from earmark.records import Advice, Clash


def advise(  # noqa: PLR0913 - one parameter for each option
    words: Annotated[list[str] | None, Argument(metavar="WORD...", help="Words or phrases to choose among.")] = None,
    files: Annotated[
        list[Path] | None, Option("-f", "--file", metavar="FILE", help="More of them, one a line; - is stdin.")
    ] = None,
    grammar: Annotated[Path | None, Option(metavar="FILE", help="Report what clashes in this grammar instead.")] = None,
    min_score: Annotated[float | None, Option(min=0, max=1, metavar="P", help="Predict for this threshold.")] = None,
    live: Annotated[bool, Option("--live", help="Predict for `listen`, not for `find`.")] = False,
    index: Annotated[Path | None, Option(metavar="DIR", help="Learn the background speech from this index.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the best few, as PNG, SVG or PDF.")] = None,
    json: Json = False,
) -> None:
    """Predict a keyword's false alarms and misses before it is used."""
    from earmark.advice.plots import MOST_WORDS, draw_advice  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.advisor import Advisor, read_keyword  # noqa: PLC0415
    from earmark.figures import new_figure  # noqa: PLC0415

    if grammar:
        if words or files or plot or min_score is not None:
            raise EarmarkError("--grammar is a report of its own; give words, --min-score and --plot without it")
        _print_clashes(Advisor(index=index).clashes(grammar), as_json=json)
        return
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


def _print_clashes(clashes: Sequence[Clash], *, as_json: bool) -> None:
    for one in clashes:
        rival = (
            f"ordinary talk, {one.per_hour:.2g} an hour" if one.rival is None else f"{one.rival!r}, {one.chance:.0%}"
        )
        line = f"{one.kind}{f' of {one.slot}' * bool(one.slot)}: {one.text!r} with {rival}"
        print(json_lines.dumps(asdict(one)) if as_json else printable(line))
    if not clashes:
        say("Nothing in this grammar is likely to be confused.")
