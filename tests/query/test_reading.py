import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import espeakng_loader
import pytest

from earmark.errors import QueryError
from earmark.phones import PHONES, from_ipa, sub_phonetic, to_ipa, to_xsampa, xsampa_to_ipa
from earmark.query.clip import parse_clip
from earmark.query.pronunciation import pronounce_text
from earmark.query.reading import Reading


def sounds(text, **options):
    return [to_ipa(phones) for phones in Reading(**options).read(text).sounds]


@pytest.mark.parametrize("written", ["ʃəvɔn", "/ʃəˈvɔːn/", "[ʃə.ˈvɔ̃n̩]", " ʃəvɔnn "])
def test_marks_in_ipa_make_no_difference(written):
    assert sounds(written, ipa=True) == ["ʃəvɔn"]


def test_xsampa_is_read_and_written():
    assert sounds('/S@"vO:n t_hr\\Ig/', xsampa=True) == ["ʃəvɔn tɹɪɡ"]
    assert [xsampa_to_ipa(to_xsampa(phone)) for phone in PHONES[1:]] == list(PHONES[1:])


def test_a_rare_sound_becomes_its_neighbour():
    assert to_ipa(from_ipa("ʧɒɫç", strict=True)) == "tʃɑlç"


def test_segments_are_those_of_the_paper():
    assert " ".join(a + b for a, b, _ in sub_phonetic("eɪkl")) == "#e ee eɪ ɪɪ ɪk kcl kk kl ll l#"


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [("Schule", "de", "ʃulə"), ("дом", "RU", "dom"), ("σπίτι", "el", "spiti"), ("tak", "pl_PL", "tak")],
)
def test_a_term_is_pronounced_in_its_language_and_script(text, language, said):
    assert sounds(text, language=language) == [said]


def test_threads_do_not_mix_up_languages():
    jobs = [("Schule", "de"), ("school", "en-us"), ("escuela", "es")] * 40
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda job: to_ipa(pronounce_text(*job)), jobs))) == 3


def test_a_lexicon_applies_inside_a_phrase_in_any_case():
    lexicon = {"Nguyễn": ["/wɪn/", "noo-yen"], "van Gogh": "/væn ɡoʊ/"}
    assert sounds("dr. NGUYEN", lexicon=lexicon)[0] == "dɑktɚ wɪn"
    assert sounds("Nguyen", lexicon=lexicon) == ["wɪn", "nujən", "nujɛn"]
    assert sounds("Van Gogh museum", lexicon=lexicon) == ["væn ɡoʊ mjuziəm"]
    assert sounds("van", lexicon=lexicon) == []


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("東京", {"language": "ja"}, "cannot be pronounced"),
        ("a", {"language": "../en"}, "no such language"),
        ("a", {"ipa": True}, "from 2 to"),
        ("ʃé", {"xsampa": True}, "not an X-SAMPA symbol"),
        ("ab", {"ipa": True, "language": "de"}, "choose one"),
        ("ab*", {"language": "de"}, "for English spelling"),
        ("ab|", {}, "a term on each side"),
        ("|".join(map(str, range(101))), {}, "100 alternatives"),
    ],
)
def test_a_term_with_no_sound_is_refused(text, options, cause):
    with pytest.raises(QueryError, match=cause):
        sounds(text, **options)


def test_a_span_is_read_unless_a_file_has_that_name(tmp_path):
    name = f"{tmp_path}/me@home.wav@1:02.5-1:00:04"
    clip = parse_clip(name)
    assert (clip.file.name, clip.start, clip.end) == ("me@home.wav", 62.5, 3604)
    (tmp_path / name).touch()
    assert parse_clip(name).file == tmp_path / name


def test_words_are_pronounced_however_deep_the_installation(tmp_path):
    (deep := tmp_path / ("deep" * 50)).mkdir()
    (deep / "espeakng_loader").symlink_to(Path(espeakng_loader.__file__).parent)
    script = "from earmark.query.espeak import pronounce; print(pronounce(['bet'], 'en-us') == ['bˈɛt'])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=deep) == b"True\n"
