"""A search through the postings, against the exhaustive scan."""

import numpy as np
import pytest

import earmark
from earmark.errors import StoreError
from earmark.query.clip import parse_clip
from earmark.query.options import Narrowing
from earmark.query.reading import Reading
from earmark.search import portions
from earmark.search.scoring import LikeOptions, score_typed
from earmark.search.searcher import Searcher
from earmark.store.catalogue import Catalogue
from tests.processes import UNPRIVILEGED, run
from tests.sounds import COPIES, EXAMPLES, TURNS, greeting, write


def searchers(index):
    return [Searcher(Catalogue(index).snapshot(), scan=scan) for scan in (True, False)]


def accepted(batches):
    return [hit for hits in batches for hit in hits if hit.accepted]


@pytest.mark.parametrize(
    ("term", "options"),
    [
        *((term, {}) for term in ("Kawahara", "Holtzapfel", "Cowahara", "1995", "video-mail", "NASA|lecture", "ign*")),
        ("In 1995, a team in Cambridge showed how to find video mail by its soundtrack.", {}),
        ("Fitzgerrald", {}),  # misspelled, in far more places than there are seats
        ("ignoring", {"stem": True}),
        ("ˈkeɪmbɹɪdʒ", {"ipa": True}),
        ("male", {"sounds_like": True}),
    ],
)
def test_the_postings_give_the_hits_of_a_scan_with_the_same_scores_and_text(large_original, term, options):
    request, narrowing = Reading(**options).read(term), Narrowing(min_score=0.3)
    scanned, posted = (accepted(next(one.find_each([request], narrowing))) for one in searchers(large_original))
    assert scanned
    assert posted == scanned


@pytest.mark.parametrize(
    ("span", "partial"), [("lecture.opus@7.3-9", False), ("lecture.opus@6.6-11", True), ("voicemail.opus@2.9-4", False)]
)
def test_the_postings_find_a_spoken_example_where_a_scan_does(large_original, talks, samples, span, partial):
    clip = parse_clip(samples / span)
    queries = [[talks._examples([clip], None)(clip)]]
    scanned, posted = (accepted(one.like_each(queries, LikeOptions(partial))) for one in searchers(large_original))
    assert scanned
    assert [(hit.file, hit.start) for hit in posted] == [(hit.file, hit.start) for hit in scanned]


@pytest.fixture
def verified(monkeypatch):
    """The length in frames of each shelf of excerpts that is searched."""
    frames = []

    def counting(shelf, *rest):
        frames.append(len(shelf.segment.streams))
        return score_typed(shelf, *rest)

    monkeypatch.setattr(portions, "score_typed", counting)
    return frames


def test_a_limit_gives_the_first_hits_and_stops_early(large, verified):
    first = large.find("budget", limit=40)
    work = sum(verified)
    everything = large.find("budget")
    assert len(everything) == COPIES * TURNS
    assert first == everything[:40]
    assert work < sum(verified) / 10


def test_a_common_word_streams(large, verified):
    batches = large.search(["budget"]).stream()
    assert 0 < len(next(batches)) < COPIES * TURNS / 10
    assert len(list(batches)) > 1


def test_a_rare_word_reads_little_of_the_index(large, verified):
    assert len(large.find("Kawahara")) == 2
    assert sum(verified) < large.status().seconds / 0.08 / 10


def test_a_path_narrows_a_large_index(large, talks, samples):
    assert [(hit.start, hit.score) for hit in large.find("the", large.index.parent / "050b.opus")] == [
        (hit.start, hit.score) for hit in talks.find("the", samples / "lecture.opus")
    ]


def flip_bits(path, count=300):
    data = np.frombuffer(path.read_bytes(), np.uint8).copy()
    data[np.random.default_rng(0).integers(len(data) * 0.99, size=count)] ^= 16
    path.write_bytes(data)


@pytest.mark.parametrize(
    "spoil",
    [
        flip_bits,
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(b""),
        lambda path: path.unlink(),
    ],
)
def test_postings_that_are_damaged_or_missing_are_built_again(large, large_original, spoil):
    spoil(path := min(large.index.glob("*.postings-*")))
    assert len(large.find("budget")) == COPIES * TURNS
    assert path.read_bytes() == (large_original / path.name).read_bytes()


def test_damage_in_a_segment_is_reported_when_it_is_read(large):
    flip_bits(min(large.index.glob("*.segment")))
    with pytest.raises(StoreError, match="damaged"):
        large.find("budget")


def test_a_read_only_index_without_postings_is_searched(large):
    for path in large.index.glob("*.postings-*"):
        path.unlink()
    large.index.chmod(0o500)
    assert run(large.index.parent, "find", "-c", "Kawahara", prefix=UNPRIVILEGED).stdout == "050b.opus:2\n"
    large.index.chmod(0o700)


def test_adding_a_file_leaves_the_rest_alone_and_is_seen_by_a_warm_archive(archive, large, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in large.index.glob("*.[sp]*") if path.suffix != ".sqlite"}
    assert len(large.find("Kawahara")) == 2
    earmark.Archive(large.index).add(EXAMPLES / "lecture.opus")
    assert len(large.find("Kawahara")) == 4
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_the_postings_of_an_erased_recording_are_erased_too(archive, tmp_path):
    archive.add(path := write(tmp_path / "a.wav", greeting()))
    assert searchers(archive.index)[1].stacks.frames
    assert list(archive.index.glob("*.postings-*"))
    archive.add(write(path, greeting()[::-1]))
    assert not list(archive.index.glob("*.postings-*"))


def test_a_search_under_way_survives_the_loss_of_its_segments(large):
    batches = large.search(["budget"], limit=10**6).stream()
    first = next(batches)
    for path in large.index.glob("[0-9a-f]" * 32 + ".*"):
        path.unlink()
    assert len(accepted([first, *batches])) == COPIES * TURNS
