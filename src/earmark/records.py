"""The frozen records that the library returns, and the time base that every layer shares."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

SAMPLE_RATE = 16_000
FRAME_SAMPLES = 1280
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
WEIGHTS = Path(__file__).parent / "weights"

PathLike = str | os.PathLike[str]


class Source(NamedTuple):
    """Where in a file a sound is: its audio track and channel, both from 0. No channel means the whole track."""

    track: int
    channel: int | None


@dataclass(frozen=True, slots=True)
class Hit:
    """One occurrence of a query. Times are seconds, and `score` is the probability that the hit is right."""

    query: str
    file: Path
    track: int
    channel: int | None
    start: float
    end: float
    score: float
    accepted: bool
    text: str
    """The transcript around the hit."""
    highlight: tuple[int, int]
    """The slice of `text` that the hit covers."""


@dataclass(frozen=True, slots=True)
class Likeness(Hit):
    """A hit for a spoken example. It also says which part of the example matched, in seconds of the example's file."""

    query_start: float
    query_end: float


@dataclass(frozen=True, slots=True)
class Repeat:
    """One of the `count` occurrences of something that is spoken more than once."""

    group: int
    count: int
    file: Path
    track: int
    channel: int | None
    start: float
    end: float
    score: float
    text: str


class Order(StrEnum):
    FILE = "file"
    SCORE = "score"


class Weighting(StrEnum):
    COORDINATION = "coordination"
    IDF = "idf"
    BM25 = "bm25"


@dataclass(frozen=True, slots=True)
class Ranked:
    """A recording or a passage, with its place in the answer to a request."""

    query: str
    rank: int
    file: Path
    start: float
    end: float
    score: float
    terms: tuple[str, ...]
    """Those of the request that matched."""
    matches: tuple[Hit, ...]
    """Where they did, by time."""


class Verdict(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"


@dataclass(frozen=True, slots=True)
class Advice:
    """How a keyword is expected to fare at a threshold, for each hour of speech."""

    word: str
    false_per_hour: float
    miss_rate: float
    verdict: Verdict
    confusions: tuple[str, ...]
    """The words and phrases that will be taken for it, those that bring most false alarms first."""
    min_score: float


@dataclass(frozen=True, slots=True)
class Event:
    """A wake phrase or a command. Times are seconds of the stream, and `emitted` is how much of it had been fed."""

    file: Path | None
    start: float
    end: float
    emitted: float
    intent: str
    slots: dict[str, Any]
    score: float
    text: str
    """The phrase, or the grammar's sentence."""
    accepted: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Clash:
    """A command or a slot's value, and the `rival` that it will be confused with. No rival means ordinary talk."""

    kind: str
    slot: str
    text: str
    rival: str | None
    chance: float
    """With a rival: that one is a contender when the other is said."""
    per_hour: float
    """With none: how often talk will seem to have it."""


class Notation(StrEnum):
    IPA = "ipa"
    XSAMPA = "xsampa"
    SEGMENTS = "segments"


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a phone of the best guess at what was said."""

    text: str
    file: Path
    track: int
    channel: int | None
    start: float
    end: float
    confidence: float


class Export(StrEnum):
    """The formats that hits and transcripts are written in for other programs."""

    CSV = "csv"
    SRT = "srt"
    VTT = "vtt"
    AUDACITY = "audacity"
    TEXTGRID = "textgrid"
    EAF = "eaf"
    CTM = "ctm"
    EDL = "edl"
    FCPXML = "fcpxml"
    XMEML = "xmeml"
    OTIO = "otio"


class State(StrEnum):
    INDEXED = "indexed"
    PENDING = "pending"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Entry:
    """What the index knows of one file."""

    file: Path
    state: State
    seconds: float = 0.0
    """How much of it can be searched."""
    problem: str | None = None
    """Why it failed or was skipped, or what is damaged in it."""
    frame_rate: str | None = None
    """Of its video, as a fraction such as 30000/1001."""
    timecode: str | None = None
    """Of its start, if it states one."""


@dataclass(frozen=True, slots=True)
class Status:
    """The files in an index, or in part of one."""

    entries: tuple[Entry, ...]

    @property
    def seconds(self) -> float:
        return sum(entry.seconds for entry in self.entries)

    def count(self, state: State | str) -> int:
        state = State(state)
        return sum(entry.state is state for entry in self.entries)


@dataclass(frozen=True, slots=True)
class Update(Status):
    """The files that a run of indexing looked at."""

    recognised: frozenset[Path] = frozenset()
    """Those that were moved, copied or touched, and needed no indexing."""
    away: tuple[Path, ...] = ()
    """Other names of those recordings, which are missing but are kept: their drive may be only absent."""


@dataclass(frozen=True, slots=True)
class Arrival(Update):
    """What a watcher has just indexed."""

    hits: tuple[Hit, ...] = ()
    """Of its terms in the recordings that are new, by file and time."""


@dataclass(frozen=True, slots=True)
class Pruning:
    removed: Status
    spared: Status
    """Missing too, but their drive may be only absent."""
    recognised: frozenset[Path] = frozenset()
    """The new names of those that had only moved."""


@dataclass(frozen=True, slots=True)
class Damage:
    """A file of an index that is not as it was written."""

    file: Path
    problem: str
    recordings: tuple[Path, ...]
    """Those that must be indexed again."""
    mended: bool


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Step(StrEnum):
    WAITING = "Waiting for another run on this index"
    SURVEYING = "Looking at files"
    DOWNLOADING = "Downloading the model, once (2.4 GB)"
    BUILDING = "Building the model, once"
    MUSTERING = "Waiting for the cluster's first worker"
    LOADING = "Loading the model"
    INDEXING = "Indexing"
    POSTING = "Preparing the index for quick searches"
    CHECKING = "Checking the index"


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a long step has come. While indexing, `done` and `total` are seconds of audio."""

    step: Step
    done: float = 0
    total: float | None = None
