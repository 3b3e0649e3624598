import shutil

import numpy as np
import pytest

from earmark.errors import MediaError, QueryError
from tests.sounds import EXAMPLES, HOMOPHONES, RATE, cut, greeting, hiss, join, lecture, silence, voicemail, write
from training.corpus import read_audio


def spans(hits):
    return [(hit.file.name, hit.start, hit.end) for hit in hits]


def near(hit, file, start, end):
    return (hit.file.name, hit.start, hit.end) == (file, pytest.approx(start, abs=0.4), pytest.approx(end, abs=0.4))


@pytest.fixture
def word(tmp_path):
    """ "Projector", in the voice that does not give the lecture, with silence around it."""
    return write(tmp_path / "clips" / "word.wav", join(silence(2), cut(read_audio(HOMOPHONES), 2.8, 4.15), silence(1)))


def test_a_word_by_another_speaker_is_found(talks, word):
    (hit,), (typed,) = talks.like(word), talks.find("projector")
    assert near(hit, "lecture.opus", typed.start, typed.end)
    assert (hit.query, 1.5 < hit.query_start < hit.query_end < 3.5) == (str(word), True)


def test_a_span_of_an_indexed_file_needs_neither_the_model_nor_the_file(archive, tmp_path, encoded):
    archive.add(path := shutil.copy(EXAMPLES / "lecture.opus", tmp_path))
    first, second = archive.find("Kawahara")
    (tmp_path / "lecture.opus").unlink()
    encoded.clear()
    hits = archive.like(f"{path}@{first.start}-0:{first.end}")
    assert ([hit.start for hit in hits], encoded) == (pytest.approx([first.start, second.start], abs=0.3), [])


def test_a_span_of_a_changed_file_is_heard_afresh(archive, tmp_path):
    archive.add(path := write(tmp_path / "a.wav", greeting()), EXAMPLES / "lecture.opus")
    write(path, cut(lecture(), 0, 5))
    assert [hit.file.name for hit in archive.like(f"{path}@0-2")] == ["lecture.opus"]


def test_top_gives_the_best_however_weak(talks, word):
    hits = talks.like(word, top=5)
    assert [hit.accepted for hit in hits] == [True, False, False, False, False]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[0] == talks.like(word)[0]


def test_takes_are_pooled(talks, word, tmp_path):
    (typed,) = talks.find("projector")
    own = write(tmp_path / "own.wav", cut(lecture(), typed.start - 0.1, typed.end))
    (pooled,), (weaker,), (stronger,) = talks.like([word, own]), talks.like(word), talks.like(own)
    assert weaker.score < pooled.score < stronger.score


def test_partial_finds_each_section_and_names_both_spans(talks, tmp_path):
    clip = write(tmp_path / "joined.wav", join(cut(lecture(), 6.5, 8.5), cut(voicemail(), 1.5, 3.5)))
    assert talks.like(clip) == []
    first, second = talks.like(clip, partial=True)
    assert near(first, "lecture.opus", 6.5, 8.5)
    assert near(second, "voicemail.opus", 1.5, 3.5)
    assert [first.query_start, first.query_end, second.query_start, second.query_end] == pytest.approx(
        [0, 2, 2, 4], abs=0.4
    )


@pytest.mark.parametrize(
    ("sound", "cause"),
    [
        (lambda: silence(2), "no speech was heard"),
        (lambda: hiss(4, 0.01), "no speech was heard"),
        (lambda: cut(lecture(), 0.3, 0.42), "too short"),
        (lambda: np.resize(lecture(), 300 * RATE), "too long"),
    ],
)
def test_an_unusable_example_says_why(talks, tmp_path, sound, cause):
    with pytest.raises(QueryError, match=cause):
        talks.like(write(tmp_path / "clip.wav", sound()))


def test_a_missing_example_is_named(talks):
    with pytest.raises(MediaError, match=r"nowhere\.wav: .*No such file"):
        talks.like("nowhere.wav@1-2")


def test_repeats_are_grouped_within_and_across_recordings(archive, tmp_path):
    advert = cut(voicemail(), 0, 8)
    write(tmp_path / "a.wav", join(advert, cut(lecture(), 0, 5), advert + hiss(8, 0.01)))
    write(tmp_path / "b.wav", join(cut(lecture(), 5, 11.03), advert))
    archive.add(tmp_path)
    ((first, second, third),) = archive.repeats()
    assert [(one.group, one.count, one.file.name) for one in (first, second, third)] == [
        (1, 3, f"{n}.wav") for n in "aab"
    ]
    assert [second.start - first.start, third.start - first.start] == pytest.approx([13, 6.03], abs=0.5)
    assert min(one.end - one.start for one in (first, second, third)) > 7


def test_a_phrase_repeated_by_another_speaker_is_a_repeat(archive):
    archive.add(EXAMPLES)
    assert archive.repeats() == []
    archive.add(HOMOPHONES)
    (group,) = archive.repeats()
    assert ["slide projector to ignore" in one.text for one in group] == [True, True]


def test_a_digest_has_the_phrases_that_recur_within_a_recording(archive, tmp_path):
    refrain = cut(voicemail(), 2.2, 4)
    verses = [cut(lecture(), start, start + 4) for start in (0, 5, 20)]
    archive.add(write(tmp_path / "a.wav", join(*(part for verse in verses for part in (verse, refrain)))), EXAMPLES)
    (group,) = archive.repeats(digest=True)
    assert [(one.file.name, "message about the radio" in one.text) for one in group] == [("a.wav", True)] * 3


def test_a_misspelt_filter_is_refused(talks, samples):
    with pytest.raises(TypeError, match="no such option: globs"):
        talks.like(f"{samples}/lecture.opus@13.5-14.2", globs="*.mp4")
