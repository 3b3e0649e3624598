"""NIST's keyword-search files, and scoring by the rules of its KWSEval."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from earmark.errors import EarmarkError
from earmark.evaluation.alignment import Detection, Span, Trial
from earmark.evaluation.figures import measure
from earmark.evaluation.files import Fields, number, read_bytes, read_xml
from earmark.evaluation.kwlist import Kwlist, read_kwlist
from earmark.evaluation.references import read_rttm, span
from earmark.evaluation.report import Evaluation
from earmark.evaluation.retrieval import Retrieval
from earmark.evaluation.said import Concordance
from earmark.query.espeak import ENGLISH


@dataclass(frozen=True)
class Excerpt:
    span: Span
    weight: float
    """A half for one side of a call that is kept in a file of its own."""


class Excerpts:
    """The audio that an experiment control file puts under test."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self.by_file: dict[str, list[Excerpt]] = defaultdict(list)
        for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.span[2:]):
            self.by_file[excerpt.span.file].append(excerpt)

    def cover(self, inner: Span) -> bool:
        outers = (excerpt.span for excerpt in self.by_file.get(inner.file, ()))
        return any(
            outer.channel == inner.channel and outer.start <= inner.start and inner.end <= outer.end for outer in outers
        )

    def overlap(self, span: Span) -> bool:
        return any(
            each.span.start < span.end and span.start < each.span.end for each in self.by_file.get(span.file, ())
        )

    @property
    def seconds(self) -> float:
        """An excerpt counts until the next of its file begins, so the two channels of a call count once."""
        return sum(
            (
                min([excerpt.span.end, *(after.span.start for after in in_file[place + 1 : place + 2])])
                - excerpt.span.start
            )
            * excerpt.weight
            for in_file in self.by_file.values()
            for place, excerpt in enumerate(in_file)
        )


def score_kwslist(
    *,
    ecf: str | os.PathLike[str],
    kwlist: str | os.PathLike[str],
    rttm: str | os.PathLike[str],
    kwslist: str | os.PathLike[str],
) -> Evaluation:
    """Score any system's output."""
    excerpts, keywords = read_ecf(Path(ecf)), read_kwlist(Path(kwlist), read_bytes(Path(kwlist)))
    detections = read_kwslist(Path(kwslist), keywords)
    concordance = Concordance(read_rttm(Path(rttm)), str.lower if keywords.lowercase else str)
    words = concordance.words
    covered = [excerpts.cover(Span(word.file, word.channel, word.start, word.end)) for word in words]
    if not any(covered):
        raise EarmarkError(f"{rttm}: none of its words is within {ecf}; check the file names and the channels")
    trials = [
        Trial(
            text,
            [
                Span(words[first].file, words[first].channel, words[first].start, words[last].end)
                for first, last in concordance.find(text.split())
                if covered[first]  # KWSEval looks at a phrase's first word only
            ],
            [detection for detection in detections[kwid] if excerpts.cover(detection.span)],
            kwid,
        )
        for kwid, text in keywords.terms.items()
    ]
    tested = [word for word, inside in zip(words, covered, strict=True) if inside]
    language = ENGLISH if keywords.language.lower() == "english" else None
    return measure(trials, excerpts.seconds, Retrieval(trials, tested, language))


def read_ecf(path: Path) -> Excerpts:
    excerpts = []

    def visit(name: str, fields: Fields, _: str) -> None:
        if name == "excerpt":
            file = re.sub(r"\.[^.]+$", "", PurePosixPath(fields["audio_filename"]).name)
            weight = 0.5 if fields["source_type"].lower() == "splitcts" else 1
            excerpts.append(Excerpt(_span(file, fields), weight))

    read_xml(path, read_bytes(path), "ecf", visit)
    if not excerpts:
        raise EarmarkError(f"{path}: there are no excerpts in it; list the audio to score")
    return Excerpts(excerpts)


def read_kwslist(path: Path, keywords: Kwlist) -> dict[str, list[Detection]]:
    detections: dict[str, list[Detection]] = {kwid: [] for kwid in keywords.terms}

    def visit(name: str, fields: Fields, _: str) -> None:
        if name != "kw":
            return
        if fields["kwid"] not in detections:
            raise ValueError(
                f"the keyword {fields['kwid']!r} is not in {keywords.name}; give the list that was searched"
            )
        if (decision := fields["decision"].upper()) not in ("YES", "NO"):
            raise ValueError(f"a decision is YES or NO, not {fields['decision']!r}")
        detection = Detection(_span(fields["file"], fields), number(fields["score"]), decision == "YES")
        detections[fields["kwid"]].append(detection)

    read_xml(path, read_bytes(path), "kwslist", visit)
    return detections


def _span(file: str, fields: Fields) -> Span:
    return Span(file, fields["channel"].strip(), *span(fields["tbeg"], fields["dur"]))
