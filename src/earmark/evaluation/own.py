"""Evaluates Earmark's own search on a user's recordings."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.evaluation.alignment import Detection, Span, Trial, align
from earmark.evaluation.figures import measure
from earmark.evaluation.nist import Excerpt, Excerpts, read_ecf
from earmark.evaluation.recordings import Recordings
from earmark.evaluation.references import read_reference
from earmark.evaluation.report import Evaluation
from earmark.evaluation.retrieval import Retrieval
from earmark.evaluation.said import Said
from earmark.evaluation.wording import Wording
from earmark.query.espeak import ENGLISH
from earmark.query.reading import Reading
from earmark.records import Hit, State, Status

# Subtitles may run on a little, for the credits. A reference that runs on further is in other units, or of other audio.
_OVERRUN_SECONDS, _OVERRUN_SHARE = 30, 0.2


class Experiment:
    """A reference, and the indexed recordings that it covers. Hits are judged whatever their channel."""

    def __init__(self, reference: Path, ecf: Path | None, status: Status, reading: Reading) -> None:
        if reading.stem or reading.ipa or reading.xsampa:
            raise EarmarkError("stems and pronunciations cannot be checked against a reference; give whole words")
        self._reading = reading
        self._lengths = {entry.file: entry.seconds for entry in status.entries if entry.state is State.INDEXED}
        self._named = cache(Recordings(self._lengths).named)
        everything = read_reference(reference)
        listed = [each for in_file in read_ecf(ecf).by_file.values() for each in in_file] if ecf else []
        names = sorted({excerpt.span.file for excerpt in listed} or {said.file for said in everything})
        self._left_out = tuple(name for name in names if not self._named(name))
        self._files = sorted({file for name in names if (file := self._named(name))})
        if not self._files:
            raise EarmarkError(
                f"{ecf or reference}: it is of no indexed recording, such as {Path(names[0]).name!r}; "
                "check the names, and give the recordings after it"
            )
        if not ecf:
            _check_one_each(names, self._named)
        self._excerpts = Excerpts(
            Excerpt(Span(str(file), "", excerpt.span.start, excerpt.span.end), excerpt.weight)
            for excerpt in listed
            if (file := self._named(excerpt.span.file))
        )
        placed = list(self._placed(reference, everything))
        # What was said in the tested part of a segment that an excerpt cuts is not known, so hits there do not count.
        self._unknown = Excerpts(
            Excerpt(span, 0) for span, _ in placed if self._excerpts.overlap(span) and not self._excerpts.cover(span)
        )
        self._wording = Wording((said for span, said in placed if not ecf or self._excerpts.cover(span)), reading)

    def run(
        self, terms: Iterable[str] | None, search: Callable[[list[str], list[Path]], Iterable[list[Hit]]]
    ) -> Evaluation:
        terms = self._wording.draw_terms() if terms is None else [terms] if isinstance(terms, str) else terms
        terms = list(dict.fromkeys(terms))
        if not terms:
            raise EarmarkError("there are no terms to search for; give some with -f")
        trials = [self._trial(term, hits) for term, hits in zip(terms, search(terms, self._files), strict=True)]
        seconds = self._excerpts.seconds or sum(self._lengths[file] for file in self._files)
        language = self._reading.language if self._reading.is_foreign else ENGLISH
        evaluation = measure(trials, seconds, Retrieval(trials, self._wording.words, language))
        return replace(evaluation, left_out=self._left_out)

    def _placed(self, reference: Path, everything: list[Said]) -> Iterable[tuple[Span, Said]]:
        for said in everything:
            if (file := self._named(said.file)) is None:
                continue
            length = self._lengths[file]
            end = length if math.isinf(said.end) else said.end
            if end > length * (1 + _OVERRUN_SHARE) + _OVERRUN_SECONDS:
                raise EarmarkError(
                    f"{reference}: it runs to {end:.0f} s of {file.name}, which lasts {length:.0f} s; "
                    "check that its times are seconds of that recording"
                )
            yield Span(str(file), "", said.start, end), said._replace(file=str(file), end=end)

    def _is_tested(self, span: Span) -> bool:
        return not self._excerpts.by_file or (self._excerpts.cover(span) and not self._unknown.overlap(span))

    def _trial(self, term: str, hits: list[Hit]) -> Trial:
        every = (Detection(Span(str(hit.file), "", hit.start, hit.end), hit.score, hit.accepted) for hit in hits)
        detections = [detection for detection in every if self._is_tested(detection.span)]
        occurrences = self._wording.occurrences(term)
        if possessives := self._wording.possessives(term):
            right, either = align(occurrences, detections), align(occurrences + possessives, detections)
            detections = [each for each, a, b in zip(detections, right, either, strict=True) if a or not b]
        return Trial(term, occurrences, detections)


def _check_one_each(names: list[str], named: Callable[[str], Path | None]) -> None:
    """Two references of one recording would count each word twice."""
    first: dict[Path, str] = {}
    for name in names:
        if (file := named(name)) and first.setdefault(file, name) != name:
            raise EarmarkError(f"{file}: both {first[file]!r} and {name!r} are references for it; give one of them")
