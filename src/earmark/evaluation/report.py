"""The records that an evaluation returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Point:
    """How search does when one set of hits is accepted. The rates are means over the terms that occur."""

    threshold: float | None
    """The least score accepted, or none for the system's own decisions."""
    twv: float
    p_miss: float
    p_false_alarm: float
    false_per_hour: float
    accuracy: float
    """Right hits less false ones, over occurrences. Terms that never occur add their false hits."""
    average_precision: float | None = None
    """Of retrieval by the accepted hits."""


@dataclass(frozen=True, slots=True)
class TermResult:
    term: str
    kwid: str | None
    occurrences: int
    correct: int
    false_alarms: int
    twv: float | None
    fom: float | None


@dataclass(frozen=True, slots=True)
class Standards:
    """The average precision of retrieval with perfect knowledge: of the words, and of the sounds alone."""

    messages: int
    requests: int
    text: float
    homophone: float | None


@dataclass(frozen=True, slots=True)
class Evaluation:
    """As in NIST's report, the counts leave out the terms that never occur."""

    atwv: float
    mtwv: float
    mtwv_threshold: float | None
    fom: float
    seconds: float
    terms: int
    occurrences: int
    correct: int
    false_alarms: int
    misses: int
    absent_terms: int
    absent_false_alarms: int
    actual: Point
    recommended: Point | None
    """Where accuracy is highest, if it is anywhere above 0."""
    standards: Standards
    thresholds: tuple[Point, ...]
    """At a few round scores."""
    curve: tuple[Point, ...]
    """At up to 500 scores, from the highest down, without retrieval."""
    by_term: tuple[TermResult, ...]
    left_out: tuple[str, ...] = ()
    """The recordings that the reference names and the index lacks."""
