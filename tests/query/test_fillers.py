import pytest

from earmark.errors import QueryError
from earmark.query.fillers import Fillers, Learning, learn_fillers, style_phrases

TRAVEL = [f"I would like to fly to {place} at 9" for place in ("New York", "Boston", "Denver", "Boston")] + [
    "Rare words"
]


def test_phrases_grow_until_a_task_word_or_a_number():
    phrases = learn_fillers(TRAVEL, Learning(["new york", "Boston", "fly"], coverage=0.05))
    assert set(phrases) == {"i would like to", "would like to", "like to", "to", "at"}


def test_a_phrase_must_cover_enough_of_the_text():
    assert learn_fillers(TRAVEL, Learning(["fly", "at"], coverage=0.35)) == []
    assert learn_fillers(["you know"] * 3 + ["so then"] * 2, Learning(coverage=0.3)) == [
        "know",
        "you know",
    ]


def test_phrases_that_another_corpus_lacks_are_dropped():
    phrases = learn_fillers(TRAVEL, Learning(other=["Yes, I would like tea."], coverage=0.05))
    assert set(phrases) == {"i would like", "would like", "like"}


def test_text_without_spaces_is_learned_by_character():
    lines = [f"それでは次に{topic}について説明します" for topic in ("音声", "画像", "言語")]
    phrases = learn_fillers(lines, Learning(coverage=0.02))
    assert {"それでは次に", "について説明しま"} <= set(phrases)
    assert not any("音" in phrase for phrase in phrases)


def test_every_beginning_of_a_phrase_is_a_filler():
    assert Fillers(["I would like", "like this"]).depths(["i", "would", "go", "like", "this", "would"]) == [
        1,
        2,
        0,
        1,
        2,
        0,
    ]


def test_accents_are_the_same_composed_or_not():
    assert learn_fillers(["caf\u00e9", "cafe\u0301"], Learning()) == ["caf\u00e9"]
    assert learn_fillers(["caf\u00e9"] * 2, Learning(["cafe\u0301"])) == []


def test_the_two_styles_differ_and_have_no_task_words():
    dialogue, lecture = (set(style_phrases(style)) for style in ("dialogue", "lecture"))
    assert ("can you tell me the" in dialogue - lecture, "thank you very much" in lecture - dialogue) == (True, True)
    assert not {"flights", "boston", "quarter", "revenue"} & set(" ".join(dialogue | lecture).split())


def test_there_must_be_words_to_learn_from():
    with pytest.raises(QueryError, match="no words"):
        learn_fillers(["", "..."], Learning())
