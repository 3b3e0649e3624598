"""The JSON that the API takes and gives. OpenAPI shows these docstrings. Times are seconds."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from earmark.records import Order, State, Step
from earmark.store.decisions import Decision
from earmark.web import limits

Time = Annotated[float, Field(ge=0, le=limits.LATEST_SECOND)]
Probability = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=1 << 31)]
PageSize = Annotated[int, Field(ge=1, le=limits.PAGE)]


class Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(Model):
    detail: str
    """One line: the subject, the cause and the next step."""


class Recording(Model):
    id: str
    name: str
    """Its path from the folder that holds all recordings."""
    state: State
    seconds: float
    """How much of it can be searched."""
    problem: str | None


class Recordings(Model):
    total: int
    recordings: list[Recording]


class Indexing(Model):
    """Of the paths that the server was started with."""

    step: Step
    done: float
    total: float | None


class Overview(Model):
    seconds: float
    searchable: int
    """The number of files that can be searched, wholly or in part."""
    states: dict[State, int]
    kept: int
    indexing: Indexing | None
    problem: str | None
    """Why the server's own indexing stopped."""
    formats: list[str]
    """Those that can be exported."""


class Playback(Model):
    recording: Recording
    file: str
    offline: str | None
    """Why it cannot be played now."""
    media_type: str | None = None
    """Null if a browser needs it converted."""
    has_picture: bool = False


class TimedWord(Model):
    text: str
    track: int
    channel: int | None
    start: float
    end: float
    confidence: float


class Waveform(Model):
    peaks: list[float]
    """The greatest amplitude, from 0 to 1, in each of some equal parts."""


class Occurrence(Model):
    query: str = Field(max_length=2000)
    recording: str
    """Its id."""
    track: Count
    channel: Count | None
    start: Time
    end: Time
    score: Probability
    text: str = Field(max_length=20_000)
    """The transcript around the hit."""
    highlight: tuple[Count, Count]
    """The slice of `text` that the hit covers."""
    decision: Decision | None

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError("a hit cannot end before it starts")
        return self


class Listed(Occurrence):
    accepted: bool
    """Whether Earmark accepts it unasked. If not, it is here because of `min_score`."""


class Passage(Model):
    rank: int
    start: float
    end: float
    terms: list[str]


class Group(Model):
    """Hits that follow each other on a page, and are in one recording."""

    recording: Recording
    passage: Passage | None
    total: int
    """The recording's hits on all pages."""
    timeline: list[tuple[float, int, bool]]
    """The start, the offset and `accepted` of the best of those in each 120th of the recording."""
    hits: list[Listed]


class NameCount(Model):
    name: str
    hits: int
    weaker: int
    """The candidates below the threshold."""


class Page(Model):
    id: str
    """For further pages, another threshold, or an export."""
    complete: bool
    """False while the search goes on. The counts are then those so far."""
    total: int
    recordings: int
    accepted: int
    """What `total` is without `min_score`."""
    added_false: float
    """How many of the hits that `min_score` adds are expected to be wrong."""
    at_least: list[int]
    """What `total` would be at a `min_score` of 0, 0.01 and so on to 1."""
    threshold: float
    """`min_score`, or else about where Earmark drew the line."""
    counts: list[NameCount]
    notes: list[str]
    offset: int
    groups: list[Group]


class Selection(Model):
    min_score: Probability | None = None
    """Take the hits that score at least this, and not those that Earmark accepts."""
    name: str | None = None
    """Only the hits of this one name from a list."""
    sort: Order = Order.FILE


class View(Selection):
    offset: Count = 0
    limit: PageSize = 50
    wait: Annotated[float, Field(ge=0, le=3600)] | None = None
    """Answer after so many seconds with the hits so far. The default is to wait for all."""


class Spelling(View):
    sounds_like: bool = False
    stem: bool = False
    language: str | None = Field(None, max_length=40)


class Names(Model):
    text: str
    """A name a line, with any aliases after a tab or a semicolon."""
