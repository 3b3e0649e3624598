import sqlite3
from contextlib import closing

import numpy as np
import pytest

import earmark
from earmark.errors import StoreError
from earmark.lattice import Lattice
from earmark.records import Source
from earmark.store.catalogue import Catalogue, Stamp
from earmark.store.writer import Part, open_writer
from earmark.streams import STEPS_PER_FRAME, Run, Streams
from tests.released import put, released_index
from tests.sounds import EXAMPLES


@pytest.fixture
def released(tmp_path):
    return released_index(tmp_path)


def contents(run):
    return run.source, run.start_frame, [array.tolist() for array in run.streams.arrays().values()]


def random_streams(random, frames):
    pieces, phones = (
        Lattice.prune(random.dirichlet(np.full(50, 0.02), steps).astype(np.float32)) for steps in (frames, 3 * frames)
    )
    codes = random.integers(256, size=(frames, 32), dtype=np.uint8)
    return Streams(pieces, phones, codes, codes[:, 0].copy())


def test_many_small_segments_merge_into_a_few_and_lose_nothing(tmp_path):
    random, catalogue, written = np.random.default_rng(0), Catalogue(tmp_path / "index"), {}
    with open_writer(catalogue, lambda _: None) as writer:
        for name in map(str, range(64)):
            run, weights = (
                Run(Source(1, 2), int(name), random_streams(random, 200)),
                dict.fromkeys(STEPS_PER_FRAME, "w"),
            )
            writer.publish([Part(name, resume_frame=None, runs=[run])], [(tmp_path / name, Stamp(1, 1), name)], weights)
            writer.merge(weights)
            written[name] = contents(run)
    segments = catalogue.snapshot().segments
    assert {extent.recording: contents(s.run(extent)) for s in segments for extent in s.extents} == written
    assert len(segments) == len(list(catalogue.folder.glob("*.segment"))) <= 6


@pytest.mark.parametrize(("version", "written_to"), [(1, False), (1, True), (2, False)])
def test_an_index_of_each_format_opens_whole(tmp_path, version, written_to):
    archive = earmark.Archive(released_index(tmp_path, version))
    if written_to:
        archive.add(put("lecture", tmp_path / "lecture.opus"), put("voicemail", tmp_path / "voicemail.opus"))
        archive.prune(tmp_path)
    assert archive.check() == []
    with closing(sqlite3.connect(archive.index / "catalogue.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2 if written_to else version,)
    assert [entry.file.name for entry in archive.status().entries] == ["lecture.opus", "voicemail.opus"]
    assert [hit.file.name for term in ("Cambridge", "roaming") for hit in archive.find(term)] == [
        "lecture.opus",
        "voicemail.opus",
    ]
    assert [hit.file.name for hit in archive.find("ˈkeɪmbɹɪdʒ", ipa=True)] == ["lecture.opus"]
    assert [hit.file.name for hit in archive.like(f"{EXAMPLES / 'voicemail.opus'}@2.2-4")] == ["voicemail.opus"]


@pytest.mark.parametrize("spoil", [lambda data: data[:-1], lambda data: b"", lambda data: b"\xff" + data[1:]])
def test_a_damaged_segment_is_reported_and_not_searched(released, spoil):
    segment = next(released.glob("*.segment"))
    segment.write_bytes(spoil(segment.read_bytes()))
    with pytest.raises(StoreError, match="damaged"):
        earmark.Archive(released).find("Cambridge")


def test_a_missing_segment_and_a_broken_catalogue_are_reported(released):
    next(released.glob("*.segment")).unlink()
    with pytest.raises(StoreError, match="No such file"):
        earmark.Archive(released).find("Cambridge")
    (released / "catalogue.sqlite").write_text("not a database" * 100)
    with pytest.raises(StoreError, match="not a database"):
        earmark.Archive(released).status()


def test_a_newer_format_is_refused(released):
    with closing(sqlite3.connect(released / "catalogue.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer Earmark"):
        earmark.Archive(released).status()


def test_only_its_owner_can_read_an_index(samples):
    private = [samples / ".earmark", samples / ".earmark" / "catalogue.sqlite", *samples.glob(".earmark/*.segment")]
    assert {path.stat().st_mode & 0o077 for path in private} == {0}
