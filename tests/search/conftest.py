import shutil

import pytest

import earmark
from earmark.records import FRAME_SECONDS
from earmark.store.catalogue import Catalogue, Stamp
from earmark.store.writer import Part, open_writer
from earmark.streams import STEPS_PER_FRAME, Run, Streams
from tests.sounds import COPIES, TURNS


@pytest.fixture(scope="session")
def large_original(samples, tmp_path_factory):
    """Thirteen hours in three segments: the lecture once, among files that each repeat the voicemail."""
    snapshot = Catalogue(samples / ".earmark").snapshot()
    runs = {one.recording: segment.run(one) for segment in snapshot.segments for one in segment.extents}
    lecture, voicemail = (runs[known.recording] for known in snapshot.files)
    repeated = Run(voicemail.source, 0, Streams.concatenate([voicemail.streams] * TURNS))
    files = [*((f"{number:03}.opus", repeated) for number in range(COPIES)), ("050b.opus", lecture)]
    folder = tmp_path_factory.mktemp("large")
    catalogue = Catalogue(folder / ".earmark")
    with open_writer(catalogue, lambda _: None) as writer:
        writer.keep_inventories({"pieces": snapshot.pieces}, catalogue.code_weights())
        for some in (files[first::3] for first in range(3)):
            parts = [
                Part(name, seconds=run.end_frame * FRAME_SECONDS, resume_frame=None, runs=[run]) for name, run in some
            ]
            writer.publish(
                parts, [(folder / name, Stamp(1, 1), name) for name, _ in some], dict.fromkeys(STEPS_PER_FRAME, "")
            )
    earmark.Archive(catalogue.folder).add()
    return catalogue.folder


@pytest.fixture
def large(large_original, tmp_path):
    """A copy that a test may change."""
    return earmark.Archive(shutil.copytree(large_original, tmp_path / ".earmark"))
