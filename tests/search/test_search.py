import shutil

import numpy as np
import pytest

from earmark.errors import QueryError
from earmark.search.calibration import Accepted, load_acceptance
from tests.sounds import EXAMPLES, greeting, join, lecture, silence, write


@pytest.mark.parametrize(
    "term",
    [
        *["CAMBRIDGE", "Zoë", "Holzapfel", "Mr. Fitzgerald", "Dr. Kawahara", "Kawahara\u2019s idea", "video-mail"],
        *["BBC", "B.B.C.", "NASA", "1995", "3rd", "$43,000", "COVID-19", "false alarms"],
        "In 1995, a team in Cambridge showed how to find video mail by its soundtrack.",
    ],
)
def test_a_term_is_found_once_as_people_type_it(talks, term):
    (hit,) = talks.find(term)
    assert hit.query == term
    assert hit.start < hit.end


@pytest.mark.parametrize("term", ["roam", "bridge", "project", "1996", "$42,000", "13th", "CBC", "good evening"])
def test_a_part_of_a_word_or_a_near_term_is_not_found(talks, term):
    assert talks.find(term) == []


def test_a_name_finds_its_possessive(talks):
    assert [hit.text[slice(*hit.highlight)].endswith("'s") for hit in talks.find("Kawahara")] == [False, True]


@pytest.mark.parametrize("term", ["Fitzgerrald", "Kawaharra", "Holtzapfel"])
def test_a_name_is_found_though_the_model_spells_it_otherwise(talks, term):
    assert term.lower() not in {word.text for word in talks.transcript()}
    assert talks.find(term)


@pytest.mark.parametrize("term", ["東京", "a|", "*ing", "...", ""])
def test_a_term_that_cannot_be_spoken_is_an_error(talks, term):
    with pytest.raises(QueryError):
        talks.find(term)


@pytest.mark.parametrize(
    ("term", "stem", "heard"),
    [
        ("Cambridge | roaming|elephant", False, ["cambridge", "roaming"]),
        ("Cambridge|cambridge", False, ["cambridge"]),
        ("project*", False, ["projector"]),
        ("projector*", False, ["projector"]),
        ("Kawa*", False, ["kawahara", "kawahara's"]),
        ("sli* proj*", False, ["slide projector"]),
        ("bridge*", False, []),
        ("roam", True, ["roaming"]),
        ("ignoring", True, ["ignore"]),
        ("sliding projectors", True, ["slide projector"]),
    ],
)
def test_alternatives_prefixes_and_stems_widen_a_term(talks, term, stem, heard):
    assert [hit.text[slice(*hit.highlight)] for hit in talks.find(term, stem=stem)] == heard


def test_each_occurrence_gives_one_hit(archive, tmp_path):
    archive.add(write(tmp_path / "a.wav", np.tile(join(greeting(), silence(1)), 4)))
    assert np.diff([hit.start for hit in archive.find("radio archive")]) == pytest.approx([5] * 3, abs=0.17)


def test_a_score_does_not_depend_on_what_else_is_indexed(archive, tmp_path):
    archive.add(path := shutil.copy(EXAMPLES / "lecture.opus", tmp_path))
    before = [(hit.start, hit.score) for hit in archive.find("Holtzapfel", include_weak=True)]
    archive.add(write(tmp_path / "more.wav", lecture()[-6 * 16_000 :]))
    after = archive.find("Holtzapfel", include_weak=True)
    assert before
    assert len(after) > len(before)
    assert [(hit.start, hit.score) for hit in after if hit.file.samefile(path)] == before


def test_a_minimum_score_moves_the_line(talks):
    (hit,) = talks.find("Holtzapfel")
    assert talks.find("Holtzapfel", min_score=hit.score) == [hit]
    assert [weak.accepted for weak in talks.find("Holtzapfel", min_score=1, include_weak=True)] == [False]


def test_weak_hits_do_not_multiply_with_the_archive():
    acceptance = load_acceptance("spelling")
    random = np.random.default_rng(0)
    for size in (10, 1000, 100_000):
        scores = random.uniform(0, acceptance.strong, size)
        assert (scores >= acceptance.threshold(scores, size)).sum() <= 1 / acceptance.share


@pytest.mark.parametrize("size", [3, 30, 3000])
def test_the_false_hits_to_be_expected_are_one_at_most_or_a_twentieth(size):
    acceptance, earlier = load_acceptance("spelling"), Accepted(0, 0)
    for scores in np.random.default_rng(0).beta(3, 0.5, (3, size)).round(2):
        line = acceptance.threshold(scores, 1e6, earlier)
        earlier = earlier.plus(scores[scores >= line])
        assert earlier.false <= max(1, earlier.hits / 20) + 1e-6
        assert line <= 0.951
    assert earlier.hits >= size


def test_speech_that_is_not_english_is_noticed(archive, talks):
    archive.add(EXAMPLES.parent.parent / "tests" / "data" / "german.opus")
    assert talks.search([]).foreign_share < 0.25 < archive.search([]).foreign_share


def test_the_transcript_has_words_in_order_with_times(talks, samples):
    words = talks.transcript(samples / "lecture.opus")
    assert [word.text for word in words[:4]] == ["good", "morning", "and", "welcome"]
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
