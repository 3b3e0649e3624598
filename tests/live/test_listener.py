import gc
import tracemalloc

import numpy as np
import pytest

import earmark
from earmark.cli.listen import from_blocks
from earmark.media.microphone import Block
from earmark.query.grammar_file import read_grammar
from tests.commands import COFFEE, SLIDES, in_a_room, said, write_grammar
from tests.sounds import EXAMPLES, RATE, cut, hiss, lecture, voicemail, write
from tests.test_docs import blocks
from training.corpus import ROOT

# The model is loaded once for all tests.
pytestmark = pytest.mark.usefixtures("archive")


def events_of(listener, samples):
    return listener.feed(samples) + listener.finish()


def meanings(listener, *parts):
    return [(event.intent, event.slots) for event in events_of(listener, in_a_room(*parts))]


def test_a_wake_phrase_is_found_inside_running_speech():
    listener = earmark.Listener(["slide projector", "Holzapfel", "side protector", "hey computer"])
    events = list(listener.listen(EXAMPLES / "lecture.opus"))
    assert [(event.intent, event.slots) for event in events] == [("slide projector", {}), ("Holzapfel", {})]
    assert 14 < events[0].start < events[0].end < 16 and events[0].end < events[0].emitted < 19


def test_chunking_changes_nothing():
    sound = in_a_room(1, said("back"), said("talk"), 0.5, said("back"), 1)
    listener = earmark.Listener("sales", grammar=SLIDES, explain=True)
    whole = events_of(listener, sound)
    cuts = np.sort(np.random.default_rng(0).integers(len(sound), size=300))
    assert [event for chunk in np.split(sound, cuts) for event in listener.feed(chunk)] + listener.finish() == whole
    assert [event.intent for event in whole if event.accepted] == ["back", "sales", "back"]


def test_a_command_fires_soon_and_talk_near_misses_and_half_phrases_do_not():
    sound = in_a_room(3, said("back"), 1, said("talk"), 1, said("near miss"), 1, said("half"), 2)
    (event,) = earmark.Listener(grammar=SLIDES).feed(sound)
    assert (event.intent, event.slots, event.text) == ("back", {"count": 2}, "operator 2 slides back")
    assert event.start == pytest.approx(3.25, abs=0.25) and event.end == pytest.approx(5.5, abs=0.25)
    assert event.emitted - event.end < 0.5


@pytest.mark.parametrize(
    ("name", "slots"),
    [
        ("order", {"size": "large", "roast": "dark roast", "coffeeDrink": "coffee", "milkAmount": "a bit of soy milk"}),
        ("hesitant", {"size": "small", "coffeeDrink": "espresso", "milkAmount": "cream"}),
        ("corrected", {"size": "large", "coffeeDrink": "cappuccino"}),
        ("no sugar", {"coffeeDrink": "espresso"}),
        ("don't", None),
    ],
)
def test_an_order_has_just_the_slots_that_were_meant(name, slots):
    assert meanings(earmark.Listener(grammar=COFFEE), 1, said(name), 3) == [("orderDrink", slots)] * bool(slots)


def test_a_number_out_of_range_is_not_taken_for_one_like_it(tmp_path):
    listener = earmark.Listener(grammar=write_grammar(tmp_path, "set a timer for {1..60:n} minutes"))
    assert meanings(listener, said("ninety")) == []
    listener.load_grammar(write_grammar(tmp_path, "set a timer for {1..100:n} minutes"))
    assert meanings(listener, said("ninety")) == [("intent0", {"n": 90})]


def test_a_wildcard_takes_the_words_that_were_heard(tmp_path):
    grammar = write_grammar(tmp_path, "play {song}", lists={"song": {"wildcard": True}})
    assert meanings(earmark.Listener(grammar=grammar), said("play"), 1) == [("intent0", {"song": "yellow submarine"})]


def test_a_sentence_waits_for_a_longer_one_that_begins_alike(tmp_path):
    grammar = write_grammar(tmp_path, "operator", "operator two slides back")
    assert meanings(earmark.Listener(grammar=grammar), 3, said("back"), 1) == [("intent1", {})]


def test_a_magic_word_must_come_first(tmp_path):
    grammar = write_grammar(tmp_path, "two slides back")
    assert meanings(earmark.Listener(grammar=grammar, magic="operator"), said("back")) == [("intent0", {})]
    assert meanings(earmark.Listener(grammar=grammar, magic="computer"), said("back")) == []


def test_a_command_without_its_pauses_is_rejected_and_explained():
    sound = in_a_room(said("talk"), said("back"), 2, said("back"), 2)
    first, second = events_of(earmark.Listener(grammar=SLIDES, pause=1, explain=True), sound)
    assert (first.accepted, first.reason, second.accepted) == (False, "there is no pause before it", True)
    assert second.emitted >= second.end + 1


def test_a_filler_phrase_of_the_style_is_less_of_a_command(tmp_path):
    grammar, sound = write_grammar(tmp_path, "on the next slide"), said("talk")
    plain, lecturing = (
        earmark.Listener(grammar=grammar, fillers=fillers, explain=True).understand(sound).events
        for fillers in (["as you can see"], ["on the next slide"])
    )
    assert plain[0].score > lecturing[0].score + 0.05


def test_a_take_replaces_the_typed_phrase(tmp_path):
    take = write(tmp_path / "take.wav", cut(lecture(), 13.4, 14.2))
    listener = earmark.Listener("Lecture", examples={"lecture": take}, min_score=0.05)
    starts = [round(event.start) for event in events_of(listener, np.append(lecture(), cut(voicemail(), 0, 6)))]
    assert starts == [pytest.approx(13.5, abs=0.5), 18]


def test_silence_never_reaches_the_model_and_memory_stays_flat(encoded):
    listener, minute = earmark.Listener("computer", grammar=SLIDES), hiss(60, 1e-3)
    listener.feed(minute)
    encoded.clear()
    tracemalloc.start()
    sizes = []
    for _ in range(4):
        listener.feed(minute)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert (encoded, sizes[-1] - sizes[0] < 20_000) == ([], True)


def test_dropped_sound_is_reported_and_later_times_allow_for_it(capsys):
    blocks = [Block(0, False, hiss(1, 3e-4)), Block(7.5, False, in_a_room(said("back"), 1))]
    (event,) = from_blocks(earmark.Listener(grammar=SLIDES), blocks)
    assert event.start == pytest.approx(8.75, abs=0.25)
    assert "7.5 s was not heard, 0:01.0 to 0:08.5" in capsys.readouterr().err


def test_whole_numbers_are_samples_too_and_other_shapes_are_refused():
    listener = earmark.Listener("operator")
    assert len(events_of(listener, np.rint(said("half") * 32767).astype(np.int16))) == 1
    assert listener.finish() == []
    with pytest.raises(earmark.EarmarkError, match="one channel"):
        listener.feed(np.zeros((RATE, 2)))


def test_the_manual_s_examples_work(tmp_path, monkeypatch, capsys):
    (grammar := tmp_path / "home.yaml").write_text(blocks("docs/grammars.md", "yaml")[0])
    meaning = read_grammar(grammar).read("switch the sitting room lights off")
    assert meaning[:2] == ("setLight", {"domain": "light", "room": "lounge", "state": "off"})
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/listening.md", "python")[0], {})
    assert capsys.readouterr().out.endswith(" slide projector {}\n")
