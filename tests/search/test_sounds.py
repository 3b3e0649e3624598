import pytest

from tests.sounds import EXAMPLES, HOMOPHONES


@pytest.fixture
def spoken(archive):
    archive.add(HOMOPHONES)
    return archive


def test_a_name_is_found_by_its_sound(spoken):
    for typed, written in (("Shivawn", "Siobhan"), ("Kathryn", "Catherine")):
        (hit,), (expected,) = spoken.find(typed), spoken.find(written)
        assert hit.start == expected.start


def test_doubt_between_spellings_of_a_name_does_not_weaken_it(spoken):
    (hit,) = spoken.find("Catherine")
    assert hit.score > 0.8


def test_an_ordinary_word_finds_its_homophone_only_on_request(spoken):
    assert spoken.find("knight") == []
    assert [hit.text[slice(*hit.highlight)] for hit in spoken.find("knight", sounds_like=True)] == ["night"]
    assert len(spoken.find("night", sounds_like=True)) == 1


@pytest.mark.parametrize(("term", "notation"), [("/ˈkeɪmbɹɪdʒ/", "ipa"), ('"keImbr\\IdZ', "xsampa")])
def test_a_pronunciation_is_found_where_the_word_is(talks, term, notation):
    (hit,), (word,) = talks.find(term, **{notation: True}), talks.find("Cambridge")
    assert (hit.start, hit.end) == pytest.approx((word.start, word.end), abs=0.25)


def test_a_lexicon_says_how_a_name_sounds(talks):
    assert talks.find("Qzx") == []
    assert len(talks.find("Qzx", lexicon={"qzx": "fits-jerald"})) == 1


def test_a_term_in_another_script_is_found(talks):
    assert [hit.text[slice(*hit.highlight)] for hit in talks.find("Кејмбриџ", language="sr")] == ["cambridge"]
    assert talks.find("библиотека", language="ru") == []


def test_phones_are_listed_with_times_in_each_notation(archive):
    archive.add(EXAMPLES / "lecture.opus")
    for notation, start in (("ipa", "ɡ ʊ d m ɔ"), ("xsampa", "g U d m O"), ("segments", "#g gcl gg gU UU Ud dcl")):
        phones = archive.transcript(phones=notation)
        assert " ".join(phone.text for phone in phones).startswith(start)
        times = [time for phone in phones for time in (phone.start, phone.end)]
        assert times == sorted(times)
