import json
import random

import hassil
import pytest

from earmark.errors import QueryError
from earmark.query.grammar import END, GAP, meaning_of
from earmark.query.grammar_file import read_grammar
from tests.commands import COFFEE, SLIDES, write_grammar

WORDS = ["red", "green", "lamp", "door", "left", "tall"]


def meanings(grammar, node=None, trail=()):
    """Every sentence, by the slow and obvious walk."""
    for word, steps in grammar.steps(grammar.root if node is None else node).items():
        for target, more in steps:
            if word == END:
                yield meaning_of([*trail, *more])
            elif target not in grammar.corrections:
                yield from meanings(grammar, target, (*trail, *more, GAP))


def template(draw, depth):
    parts = [template(draw, depth - 1) for _ in range(draw.randint(2, 3))] if depth else []
    word = draw.choice(WORDS)
    if not parts:
        return draw.choice([word, word, f"{word}[s]", f"[{word}]", "{colour}", "<rule>"])
    return draw.choice([" ".join(parts), f"({'|'.join(parts)})", f"({';'.join(parts[:2])})", f"[{parts[0]}] {word}"])


@pytest.mark.parametrize("seed", range(25))
def test_the_graph_has_the_sentences_that_hassil_lists(tmp_path, seed):
    lists = {"colour": {"values": ["dark blue", "dark", {"in": "(pale|light) pink", "out": 7}]}}
    path = write_grammar(
        tmp_path, f"say {template(random.Random(seed), 2)}", lists=lists, expansion_rules={"rule": "a [big] cat"}
    )
    listed = {" ".join(text.split()) for _, text in hassil.sample_intents(hassil.Intents.from_files([path]))}
    assert {meaning.sentence for meaning in meanings(read_grammar(path))} == listed


def test_a_permutation_of_ten_parts_is_not_listed(tmp_path):
    words = "alpha bravo charlie delta echo foxtrot golf hotel india juliet".split()  # noqa: SIM905
    grammar = read_grammar(write_grammar(tmp_path, f"go ({';'.join(f'[{word}]' for word in words)})"))
    assert len(grammar.labels) < 50_000
    assert grammar.read(" ".join(["go", *reversed(words)]))
    assert grammar.read("go india alpha")
    assert not grammar.read("go india alpha india")


def test_slots_take_their_values_as_in_hassil(tmp_path):
    lists = {
        "state": {"values": [{"in": "up", "out": 1}, "Half Way", "(far|very) low"]},
        "level": {"range": {"from": -5, "to": 120, "fractions": "halves", "multiplier": 2}},
    }
    grammar = read_grammar(write_grammar(tmp_path, "put {state:where}", "set {level}%", "go {2..8,2:n}", lists=lists))
    assert grammar.read("put up").slots == {"where": 1}
    assert grammar.read("put half way").slots == {"where": "Half Way"}
    assert grammar.read("put very low").slots == {"where": "very low"}
    assert grammar.read("put up sorry far low")[1:] == ({"where": "far low"}, "put far low")
    assert grammar.read("set a hundred and five %")[1:] == ({"level": 210}, "set 105%")
    assert grammar.read("set minus two %").slots == {"level": -4}
    assert grammar.read("set two and a half %").slots == {"level": 5}
    assert (grammar.read("go six").slots, grammar.read("go five")) == ({"n": 6}, None)


def test_a_block_takes_only_the_values_that_fit_its_context(tmp_path):
    values = [{"in": name, "context": {"domain": kind}} for name, kind in (("lamp", "light"), ("door", "cover"))]
    block = {"sentences": ["dim {name}"], "requires_context": {"domain": "light"}, "slots": {"by": 10}}
    (path := tmp_path / "g.yaml").write_text(
        json.dumps({"intents": {"dim": {"data": [block]}}, "lists": {"name": {"values": values}}})
    )
    assert list(meanings(read_grammar(path))) == [("dim", {"by": 10, "name": "lamp"}, "dim lamp")]


def test_a_magic_word_is_needed_once_and_is_no_part_of_the_sentence():
    coffee, slides = read_grammar(COFFEE, "Hey bar"), read_grammar(SLIDES, "operator")
    assert (coffee.read("brew a latte"), coffee.read("hey bar brew a latte").sentence) == (None, "brew a latte")
    assert slides.read("operator last slide").sentence == "operator last slide"


def test_a_file_reads_the_same_however_it_is_saved(tmp_path):
    text = "intents:\n  on:\n    data:\n      - sentences: ['Turn {to}!']\n\nlists:\n  to:\n    values: [on, off, 12]\n"
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        (path := tmp_path / "g.yaml").write_text(text, encoding, newline=newline)
        found = [meaning[:2] for meaning in meanings(read_grammar(path))]
        assert found == [("on", {"to": value}) for value in ("on", "off", "12")]


@pytest.mark.parametrize(
    ("sentence", "rest", "line", "cause"),
    [
        ("turn (on", "", 6, r"\) is missing"),
        ("turn on] it", "", 6, "closes nothing"),
        ("turn () it", "", 6, "cannot read"),
        ("turn <way>", "", 6, "no rule <way>"),
        ("turn {thing}", "", 6, "no list {thing}"),
        ("[turn] [it]", "", 6, "match silence"),
        ("{any}", "lists:\n  any: {wildcard: true}", 6, "any speech"),
        ("turn 右", "", 6, "cannot pronounce"),
        ("turn *", "", 6, "wildcard"),
        ("turn " + "(" * 50 + "it" + ")" * 50, "", 6, "nested"),
        ("turn " + "[a][b]" * 20, "", 6, "joined"),
        (f"({';'.join('abcdefghijklmnopqrstuvwxyz')})", "", 6, "permutation"),
        ("turn <a>", "expansion_rules:\n  a: it <b>\n  b: to <a>", 9, "refers to itself"),
        ("turn {n}", "lists:\n  n:\n    range: {from: 5, to: 1}", 9, "`from` at most `to`"),
        ("turn {n}", "lists:\n  n:\n    range: {from: 1, to: 99999999}", 9, "10,000 numbers"),
        ("turn {n}", "lists:\n  n:\n    value: [a]", 9, "use values"),
        ("turn {n}", "lists:\n  n:\n    values: []", 9, "expected a list"),
        ("turn it", "language: de", 7, "English only"),
        ("turn it", "intents: {}", 7, "given twice"),
        ("turn it", "lists: [a, b", 8, "not valid YAML"),
        ("turn it", "lists: " + "[" * 5000, 7, "nested"),
        ("turn it", "lists: &loop [*loop]", 7, "aliases"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, sentence, rest, line, cause):
    text = f'intents:\n  turn:\n    data:\n      - sentences:\n          - "go on"\n          - "{sentence}"\n{rest}\n'
    (path := tmp_path / "g.yaml").write_text(text)
    with pytest.raises(QueryError, match=f"g.yaml:{line}: .*{cause}"):
        read_grammar(path)
