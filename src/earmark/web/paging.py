"""Makes one page of a result. Only that page's hits are touched in Python, however many there are in all."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from earmark.errors import QueryError
from earmark.records import Entry, Hit, Order, State
from earmark.store.decisions import Decision, Decisions
from earmark.web.holdings import Holdings
from earmark.web.results import Result
from earmark.web.schema import Group, Listed, NameCount, Page, Passage, Selection, View

_THRESHOLDS = np.arange(101) / 100
_TIMELINE_STEPS = 120
_USUAL_THRESHOLD = 0.5


class Chosen:
    """The hits of a result that a selection takes, in its order."""

    def __init__(self, result: Result, selection: Selection) -> None:
        self.rows = rows = result.rows()
        if selection.name is not None and selection.name not in result.queries:
            raise QueryError(f"{selection.name!r}: this name was not searched for; choose one from the list")
        everything = np.ones(len(rows), bool)
        self.named = everything if selection.name is None else rows["query"] == result.queries[selection.name]
        usual = everything if result.passages else rows["accepted"]
        self.passing = usual if selection.min_score is None else rows["score"] >= selection.min_score
        self.accepted = int((usual & self.named).sum())
        self.numbers = np.flatnonzero(self.passing & self.named)
        if selection.sort is Order.SCORE and not result.passages:
            self.numbers = self.numbers[np.argsort(-rows["score"][self.numbers], kind="stable")]


def page_of(result: Result, view: View, holdings: Holdings, decisions: Decisions) -> Page:
    complete = result.wait(view.wait)
    chosen = Chosen(result, view)
    rows, numbers = chosen.rows, chosen.numbers
    files, scores = rows["file"][numbers], rows["score"][chosen.named]
    shown = numbers[view.offset : view.offset + view.limit].tolist()
    decided = dict(zip(shown, decisions.of([result.hits[number] for number in shown]), strict=True))

    groups = []
    for (file, ranked), run in groupby(shown, lambda n: (result.hits[n].file, result.passages[n : n + 1])):
        members = list(run)
        recording = holdings.described(holdings.searchable.get(file) or Entry(file, State.PENDING))
        offsets = np.flatnonzero(files == rows["file"][members[0]])
        passage = next((Passage(rank=r.rank, start=r.start, end=r.end, terms=list(r.terms)) for r in ranked), None)
        hits = [_listed(result.hits[number], recording.id, decided[number]) for number in members]
        timeline = _timeline(rows[numbers[offsets]], offsets, recording.seconds)
        groups.append(Group(recording=recording, passage=passage, total=len(offsets), timeline=timeline, hits=hits))

    steps = np.bincount(_THRESHOLDS.searchsorted(scores, "right") - 1, minlength=len(_THRESHOLDS))
    return Page(
        id=result.id,
        complete=complete,
        total=len(numbers),
        recordings=int(np.count_nonzero(np.bincount(files))),
        accepted=chosen.accepted,
        added_false=round(float((1 - rows["score"][numbers][~rows["accepted"][numbers]]).sum()), 2),
        at_least=steps[::-1].cumsum()[::-1].tolist(),
        threshold=_line(scores, rows["accepted"][chosen.named]) if view.min_score is None else view.min_score,
        counts=_counts(result, chosen),
        notes=result.notes,
        offset=view.offset,
        groups=groups,
    )


def _listed(hit: Hit, recording: str, decision: Decision | None) -> Listed:
    facts = {name: getattr(hit, name) for name in Hit.__match_args__ if name != "file"}
    return Listed(recording=recording, decision=decision, **facts)


def _timeline(rows: NDArray[np.void], offsets: NDArray[np.intp], seconds: float) -> list[tuple[float, int, bool]]:
    best = np.argsort(-rows["score"], kind="stable")
    _, firsts = np.unique(rows["start"][best] * _TIMELINE_STEPS // max(seconds, 1), return_index=True)
    marks = best[firsts]
    columns = rows["start"][marks], offsets[marks], rows["accepted"][marks]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _line(scores: NDArray[np.float64], accepted: NDArray[np.bool_]) -> float:
    """The hundredth nearest to the usual line that parts the accepted hits from the others."""
    above = np.floor(scores[~accepted].max(initial=0) * 100 + 1) / 100
    return float(min(max(_USUAL_THRESHOLD, above), np.floor(scores[accepted].min(initial=1) * 100) / 100))


def _counts(result: Result, chosen: Chosen) -> list[NameCount]:
    hits, weaker = (
        np.bincount(chosen.rows["query"][taken] + 1, minlength=len(result.queries) + 1)[1:].tolist()
        for taken in (chosen.passing, ~chosen.passing)
    )
    return [NameCount(name=name, hits=hits[row], weaker=weaker[row]) for name, row in result.queries.items()]
