"""The command `eval`."""

import json as json_module
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli.holdings import refresh
from earmark.cli.keywords import gather_keywords
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.notices import duration, plural, warn
from earmark.cli.options import Index, Language, Lexicon, Model, SoundsLike
from earmark.cli.output import printable
from earmark.errors import EarmarkError
from earmark.evaluation.report import Evaluation, Point


def evaluate(  # noqa: PLR0913 - one parameter for each option
    arguments: Annotated[
        list[Path] | None, Argument(metavar="REFERENCE [PATH...]", help="With --rttm, only paths.")
    ] = None,
    kwlist: Annotated[
        Path | None,
        Option("-f", "--file", "--kwlist", metavar="FILE", help="Terms, one a line, or a NIST kwlist. Default: drawn."),
    ] = None,
    rttm: Annotated[Path | None, Option(metavar="FILE", help="The reference, in NIST's RTTM.")] = None,
    ecf: Annotated[Path | None, Option(metavar="FILE", help="The stretches to score, as a NIST ECF.")] = None,
    kwslist: Annotated[Path | None, Option(metavar="FILE", help="Score this output instead of searching.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the curves, as PNG, SVG or PDF.")] = None,
    by_term: Annotated[bool, Option("--by-term", help="List each term, the worst first.")] = False,
    sounds_like: SoundsLike = False,
    language: Language = None,
    lexicon: Lexicon = None,
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    index: Index = None,
    model: Model = None,
) -> None:
    """Measure search on recordings whose words are known.

    With --kwslist, score any system's NIST output instead.
    """
    from earmark.evaluation import nist, plots, references  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.figures import new_figure  # noqa: PLC0415
    from earmark.query.reading import Reading, ReadingOptions  # noqa: PLC0415

    paths = list(arguments or [])
    if plot:
        new_figure(plot)
    if kwslist:
        if not (ecf and kwlist and rttm) or paths or sounds_like or language:
            raise EarmarkError("--kwslist is scored with --ecf, --kwlist and --rttm, and nothing is searched")
        evaluation = nist.score_kwslist(ecf=ecf, kwlist=kwlist, rttm=rttm, kwslist=kwslist)
    else:
        if not rttm and not paths:
            raise EarmarkError("no reference was given; try `earmark eval talk.srt talk.mp4`")
        reference = rttm or paths.pop(0)
        options = ReadingOptions(sounds_like=sounds_like, language=language)
        options["lexicon"] = read_lexicon(lexicon, Reading(**options).entry_phones) if lexicon else None
        terms = gather_keywords([], [kwlist], Reading(**options).read).with_aliases() if kwlist else None
        archive = earmark.Archive(index, model=model)
        if paths:
            references.read_reference(reference)  # a mistake in it should not wait for hours of indexing
            refresh(archive, paths)
        evaluation = archive.evaluate(reference, *paths, terms=terms, ecf=ecf, **options)
    if missing := evaluation.left_out:
        warn(f"left out {len(missing)} that the index lacks, such as {Path(missing[0]).name}")
    if json:
        print(json_module.dumps(asdict(evaluation)))
    else:
        _print_summary(evaluation)
        _print_thresholds(evaluation, own=not kwslist)
        if by_term:
            _print_terms(evaluation)
    if plot:
        plots.draw_curves(evaluation, plot)


def _print_summary(result: Evaluation) -> None:
    print(f"{plural(result.terms, 'term')}, said {plural(result.occurrences, 'time')} in {duration(result.seconds)}")
    print(f"{result.correct} found, {result.misses} missed, {result.false_alarms} false")
    if result.absent_terms:
        print(f"{result.absent_terms} more never said, with {result.absent_false_alarms} false")
    at = "" if result.mtwv_threshold is None else f" at {result.mtwv_threshold:.3g}"
    print(f"\nATWV             {result.atwv:.4f}\nMTWV             {result.mtwv:.4f}{at}")
    print(f"figure of merit  {result.fom:.1%}")


def _print_thresholds(result: Evaluation, *, own: bool) -> None:
    standards = result.standards

    def row(name: str, point: Point) -> None:
        precision = point.average_precision or 0
        shares = "".join(
            f"{precision / standard:15.1%}" for standard in (standards.text, standards.homophone) if standard
        )
        found = f"{1 - point.p_miss:7.1%}{point.false_per_hour:15.3f}"
        print(f"{name:>11}{found}{point.twv:9.3f}{point.accuracy:10.1%}{precision:11.3f}{shares}")

    by_sound = standards.homophone is not None
    heading = f"{'threshold':>11}{'found':>7}{'false an hour':>15}{'TWV':>9}{'accuracy':>10}{'retrieval':>11}"
    print(f"\n{heading}{'of text':>15}" + f"{'of homophone':>15}" * by_sound)
    row("as accepted", result.actual)
    for point in result.thresholds:
        row(f"{point.threshold:.4g}", point)
    messages = plural(standards.messages, "message")
    print(
        f"\nRetrieval is the average precision of {standards.requests} requests among {messages} of about a minute."
        f"\nThe text standard is {standards.text:.3f}"
        + (f", and the homophone standard {standards.homophone:.3f}." if by_sound else ".")
    )
    if not (best := result.recommended):
        print("No threshold gives more right hits than false ones.")
        return
    print(
        f"Recommended threshold: {'--min-score ' * own}{best.threshold:g}, "
        f"for an accuracy of {best.accuracy:.1%} against {result.actual.accuracy:.1%} as accepted."
        + " The default does as well, so keep it."
        * (own and result.actual.accuracy >= best.accuracy)
    )


def _print_terms(result: Evaluation) -> None:
    print(f"\n{'said':>6}{'found':>7}{'false':>7}{'TWV':>9}  term")
    for term in sorted(result.by_term, key=lambda term: (term.twv is None, term.twv or 0, -term.false_alarms)):
        twv = "" if term.twv is None else f"{term.twv:.4f}"
        print(f"{term.occurrences:6}{term.correct:7}{term.false_alarms:7}{twv:>9}  {printable(term.term)}")
