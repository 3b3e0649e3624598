"""Whatever is typed is either read, or refused in one line.

The examples are the same on every run. `EARMARK_EXAMPLES` sets their number, for a longer one.
"""

import math
import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from earmark.errors import QueryError
from earmark.query.clip import parse_clip
from earmark.query.graph import compile_term
from earmark.query.prose import request_terms
from earmark.query.reading import Reading
from earmark.query.selection import Filter
from earmark.query.terms import parse_term
from earmark.spelling import ALPHABET

seeded = settings(
    max_examples=int(os.environ.get("EARMARK_EXAMPLES", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def made_of(*pieces, most=10):
    return st.lists(st.one_of(st.sampled_from(pieces), st.characters(), numerals), max_size=most).map("".join)


def mostly(*pieces, most=10):
    """A stray character is usually refused, and then hides what the rest would do."""
    return st.lists(st.one_of(st.sampled_from(pieces), numerals), max_size=most).map("".join) | made_of(*pieces)


numerals = st.text("0123456789", min_size=1, max_size=4) | st.text("019", min_size=1, max_size=20)
terms = mostly(
    *"  .,:/-'*|$£%&#½²é", "th", "st", "s", "k", "m", "bn", "may", "dr", "viii", "colour", "o'clock", "a", "\u200b"
)
spans = mostly(*"@@--::..", "a.wav", "1", "02", "\0", "\n", "/", "e9", "٣")


@contextmanager
def read_or_refused():
    try:
        yield
    except QueryError as error:
        message = str(error)
    else:
        return
    assert len(message.splitlines()) == 1


@seeded
@given(terms, st.booleans())
def test_a_term_compiles_to_a_graph_that_the_kernels_can_trust(text, stem):
    with read_or_refused():
        for term in Reading(stem=stem).read(text).terms:
            query = compile_term(term)
            assert all(form.strip() and set(form) <= set(ALPHABET) and term.has_form(form) for form in query.forms)
            for graph in (query.exact, query.loose):
                assert (graph.sources < graph.targets).all()
                assert graph.targets.max() < len(graph.final)
                assert graph.final.any()
            assert all(len(sound) for sound in query.sounds)


@seeded
@given(terms)
def test_case_and_outer_spaces_make_no_difference(text):
    def slots(text):
        with read_or_refused():
            return parse_term(text).slots

    assert slots(text) == slots(f" {text.upper()} ")


@seeded
@given(
    mostly(*" ˈˌː.|/[]_\\`@:{", "k", "eɪ", "m", "tʃ", "ə", "S", "ж", "straße"),
    st.sampled_from([{"ipa": True}, {"xsampa": True}, {"language": "de"}, {"language": "ru"}, {"sounds_like": True}]),
)
def test_a_search_by_sound_always_has_phones(text, options):
    with read_or_refused():
        sounds = Reading(**options).read(text).sounds
        assert sounds
        assert all(len(sound) and sound.dtype == np.uint8 for sound in sounds)


@seeded
@given(mostly(*'   "\u201c\u201d*|&.,$%', "the", "US", "radio", "it's", "tapes", "tape", most=20))
def test_a_request_gives_distinct_terms_that_can_be_searched_for(text):
    with read_or_refused():
        found = request_terms(text, Reading().read)
        assert len(set(found)) == len(found) > 0
        assert all(term == term.strip() and term for term in found)


@seeded
@given(spans)
def test_a_span_is_read_forwards_or_refused(text):
    with read_or_refused():
        clip = parse_clip(text)
        assert 0 <= clip.start < clip.end
        assert (clip.file == Path(text)) == (clip.end == math.inf)


@seeded
@given(spans.filter(lambda name: name and "\0" not in name), st.integers(0, 10**8), st.integers(1, 10**6), st.data())
def test_a_span_that_is_written_in_any_form_is_read_back(name, start, length, data):
    def written(hundredths):
        minutes, seconds = divmod(hundredths, 6000)
        forms = [f"{hundredths / 100:.2f}", f"{minutes // 60}:{minutes % 60:02}:{seconds / 100:05.2f}"]
        return data.draw(st.sampled_from(forms + [f"{minutes}:{seconds / 100:05.2f}"] * (minutes < 10_000)))

    clip = parse_clip(f"{name}@{written(start)}-{written(start + length)}")
    assert (clip.file, round(clip.start * 100), round(clip.end * 100)) == (Path(name), start, start + length)


@seeded
@given(mostly(*"*?[]!-^/\\.", "**", "./", "a"), mostly(*"--T:Z+ ", "2026", "03", "0001", "9999", "12", "31"))
def test_a_glob_and_a_date_make_a_filter_or_are_refused(pattern, date):
    with read_or_refused():
        assert Filter.of({"glob": pattern}).test()(Path("/a/a.wav"), 0) in (True, False)
    with read_or_refused():
        period = Filter.of({"since": date, "until": date})
        assert period.first_second < period.end_second
