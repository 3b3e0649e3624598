"""Streams files through the model: this thread decodes and publishes, and a crew encodes."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from earmark.errors import MediaError, NotMediaError
from earmark.indexing.crew import Crew, local_crew
from earmark.indexing.discovery import Found, fingerprint
from earmark.indexing.ear import weights_of
from earmark.indexing.options import IndexOptions
from earmark.indexing.runs import join_runs
from earmark.media.windows import MediaReader
from earmark.phones import PHONES
from earmark.records import FRAME_SECONDS, Entry, Progress, State, Step
from earmark.store.catalogue import Stamp
from earmark.store.writer import Part, Writer
from earmark.streams import Run

# The most work that a crash can lose.
_PUBLISH_EVERY_SECONDS = 5
# Enough windows wait for each worker to keep it busy while this thread opens a file or syncs a segment.
_QUEUED_PER_WORKER = 6


@dataclass(frozen=True)
class _Job:
    """A window on its way through the crew or, with no runs, the end of a recording."""

    part: Part
    runs: Future[list[Run]] | None
    seconds_done: float


def index_files(writer: Writer, files: list[Found], options: IndexOptions) -> None:
    with ExitStack() as stack:
        _Pipeline(writer, options, stack).run(files)
    writer.drop_orphans()


class _Pipeline:
    def __init__(self, writer: Writer, options: IndexOptions, stack: ExitStack) -> None:
        self._writer = writer
        self._report = options.report
        self._options = options
        self._code = writer.code_weights()
        self._weights = weights_of(options, self._code)
        self._stack = stack
        self._resume_frames = writer.resume_frames()
        self._total_seconds = 0.0
        # Not yet published:
        self._parts: dict[str, Part] = {}
        self._links: list[tuple[Path, Stamp, str]] = []
        self._failures: list[tuple[Entry, Stamp]] = []

    @cached_property
    def _crew(self) -> Crew:
        """Called up by the first window, so that a run with nothing to hear needs no model."""
        muster = local_crew
        if self._options.cluster:
            from earmark.indexing.cluster import cluster_crew as muster  # noqa: PLC0415 - an extra
        crew = self._stack.enter_context(muster(self._options, self._code))
        self._writer.keep_inventories({"pieces": crew.pieces, "phones": [*PHONES, ""]}, self._code)
        self._report(Progress(Step.INDEXING, 0, self._total_seconds))
        return crew

    def run(self, files: list[Found]) -> None:
        queue: deque[_Job] = deque()
        queue_length, counted, published = 0, -math.inf, time.monotonic()
        try:
            for job in self._jobs(self._survey(files)):
                queue.append(job)
                if job.runs and counted < published:  # workers may have joined or left
                    queue_length, counted = _QUEUED_PER_WORKER * self._crew.size(), published
                while len(queue) > queue_length:
                    self._collect(queue.popleft())
                if time.monotonic() - published > _PUBLISH_EVERY_SECONDS:
                    self._publish()
                    published = time.monotonic()
            while queue:
                self._collect(queue.popleft())
        except KeyboardInterrupt:
            self._publish()
            raise
        self._publish()

    def _survey(self, files: list[Found]) -> dict[Found, float]:
        """The stated length of each recording. They are noted as pending, and the other files as what they are."""
        lengths, entries = {}, []
        for number, found in enumerate(files):
            self._report(Progress(Step.SURVEYING, number, len(files)))
            entry = Entry(found.file, State.FAILED if found.problem else State.PENDING, problem=found.problem)
            try:
                if not found.problem:
                    with MediaReader(found.file) as reader:
                        lengths[found] = reader.stated_seconds
            except MediaError as error:
                entry = _refused(found, error)
            entries.append((entry, found.stamp))
        self._writer.note(entries)
        self._total_seconds = sum(lengths.values())
        return lengths

    def _jobs(self, lengths: dict[Found, float]) -> Iterator[_Job]:
        seconds_done = 0.0
        for found, seconds in lengths.items():
            try:
                recording = fingerprint(found.file, found.stamp)
                resume_frame = self._resume_frames.get(recording, 0)
                if resume_frame is None:  # a copy, or a file that has moved
                    self._links.append((found.file, found.stamp, recording))
                    self._total_seconds -= seconds
                    continue
                skipped = min(seconds, resume_frame * FRAME_SECONDS)
                self._total_seconds -= skipped
                yield from self._read(found, recording, resume_frame, seconds_done - skipped)
                seconds_done += seconds - skipped
            except MediaError as error:
                self._failures.append((_refused(found, error), found.stamp))

    def _read(self, found: Found, recording: str, resume_frame: int, seconds_before: float) -> Iterator[_Job]:
        with MediaReader(found.file) as reader:
            part = Part(recording, reader.frame_rate, reader.timecode)
            for number, window in enumerate(reader.windows()):
                if not number:
                    self._links.append((found.file, found.stamp, recording))
                if window.start_frame >= resume_frame:
                    seconds = window.end_frame * FRAME_SECONDS
                    reached = replace(part, seconds=seconds, resume_frame=window.start_frame + 1)
                    yield _Job(reached, self._crew.executor.submit(self._crew.hear, window), seconds_before + seconds)
            self._resume_frames[recording] = None
            finished = replace(part, seconds=reader.seconds, resume_frame=None, problem=reader.damage)
            yield _Job(finished, None, seconds_before + reader.seconds)

    def _collect(self, job: _Job) -> None:
        recording = job.part.recording
        runs = self._crew.result(job.runs) if job.runs else self._writer.runs_of(recording)
        earlier = self._parts[recording].runs if recording in self._parts else ()
        self._parts[recording] = replace(job.part, runs=(*earlier, *runs))
        self._report(Progress(Step.INDEXING, job.seconds_done, max(job.seconds_done, self._total_seconds)))

    def _publish(self) -> None:
        parts = [replace(part, runs=join_runs(part.runs)) for part in self._parts.values()]
        links, failures = self._links, self._failures
        self._parts, self._links, self._failures = {}, [], []
        if failures:
            self._writer.note(failures)
        self._writer.publish(parts, links, self._weights)
        self._writer.merge(self._weights)


def _refused(found: Found, error: MediaError) -> Entry:
    return Entry(found.file, State.SKIPPED if isinstance(error, NotMediaError) else State.FAILED, problem=str(error))
