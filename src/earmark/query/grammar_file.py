"""Compiles a file of hassil's sentence templates to a `Grammar`, from their trees and without listing any sentence."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import hassil
from hassil.parser import ParseError

from earmark.errors import QueryError
from earmark.query.grammar import END, GAP, WILDCARD, Grammar, Intent, Label, Opening, Retraction, Value, is_spoken
from earmark.query.grammar_lists import Choice, check_word_count, number_choices, read_list, read_values
from earmark.query.located_yaml import Part, read_yaml

MOST_NODES = 500_000
DEEPEST = 40
LONGEST_TEMPLATE = 10_000
# Parts with no space between them multiply the ways to spell one word.
_MOST_JOINS = 200
_CORRECTIONS = ("sorry", "i mean", "actually", "make that", "no wait", "no a", "no the")
_SHARED_KEYS = ("lists", "expansion_rules", "settings")
# The rest mean something to Home Assistant only.
_BLOCK_KEYS = (
    *_SHARED_KEYS, "slots", "requires_context", "excludes_context", "response", "metadata", "required_keywords",
    "inferred_domain", "name_domains", "example",
)  # fmt: skip


def read_grammar(path: Path, magic: str | None = None) -> Grammar:
    """With `magic`, every sentence has those words before it."""
    grammar = Grammar()
    top = read_yaml(path).mapping(("intents",), (*_SHARED_KEYS, "language", "skip_words", "responses"))
    if "language" in top and not re.fullmatch(r"en([-_].*)?", top["language"].text(), re.IGNORECASE):
        raise top["language"].error("the model knows English only; for another language use --example")
    grammar.skip_words = [item.text() for item in top["skip_words"].items()] if "skip_words" in top else []
    lists = cache(read_list)
    starts = []
    for name, intent in top["intents"].mapping().items():
        for block in intent.mapping(("data",), ())["data"].items():
            keys = block.mapping(("sentences",), _BLOCK_KEYS)
            compiler = _Compiler(
                grammar,
                {key: part for scope in (top, keys) for key, part in _named(scope, "expansion_rules").items()},
                {key: lists(part) for scope in (top, keys) for key, part in _named(scope, "lists").items()},
                read_values(keys.get("requires_context")),
                read_values(keys.get("excludes_context")),
            )
            end = grammar.add(GAP, grammar.add(Intent(name, read_values(keys.get("slots")))))
            for sentence in keys["sentences"].items():
                starts.append(compiler.template(sentence.text(), sentence, end))
                if (first := grammar.steps(starts[-1])).keys() & {END, WILDCARD} and _is_wordless(grammar, first):
                    raise sentence.error("this would match silence, or any speech; make one of its words required")
    if not starts:
        raise top["intents"].error("there are no intents; see docs/grammars.md")
    grammar.root = grammar.add("", *starts)
    if magic:
        _require_first(grammar, magic.lower().split())
    return grammar


def _named(scope: dict[str, Part], key: str) -> dict[str, Part]:
    return scope[key].mapping() if key in scope else {}


def _is_wordless(grammar: Grammar, first: dict[str, Any]) -> bool:
    return END in first or any(END in grammar.steps(step.target) for step in first[WILDCARD])


def _require_first(grammar: Grammar, words: list[str]) -> None:
    """A sentence that begins with the words anyway does not need them twice."""
    begun = {grammar.root}
    for word in words:
        grammar.query(word)
        begun = {step.target for node in begun for step in grammar.steps(node).get(word, [])}
    after = grammar.add(GAP, grammar.add(Retraction(everything=True), grammar.root), *sorted(begun))
    for word in reversed(words):
        after = grammar.add(GAP, grammar.add(word, after))
    grammar.root = after


@dataclass
class _Compiler:
    """Each method builds backwards: it takes the node that follows a part, and returns the part's first node."""

    grammar: Grammar
    rules: dict[str, Part]
    lists: dict[str, list[Choice] | None]
    required: dict[str, Any]
    excluded: dict[str, Any]
    _within: list[str] = field(default_factory=list)
    _parsed: dict[str, hassil.Expression] = field(default_factory=dict)
    _depth: int = 0

    def template(self, text: str, place: Part, after: int) -> int:
        if text not in self._parsed:
            self._parsed[text] = _parse(text, place)
        return self._build(self._parsed[text], place, after)

    def _add(self, place: Part, label: Label, *successors: int) -> int:
        if len(self.grammar.labels) >= MOST_NODES:
            raise place.error(f"the grammar needs over {MOST_NODES:,} nodes; shorten its permutations or its lists")
        return self.grammar.add(label, *successors)

    def _build(self, part: hassil.Expression, place: Part, after: int) -> int:
        self._depth += 1
        if self._depth > 3 * DEEPEST:
            raise place.error("rules are nested too deeply here; flatten them")
        match part:
            case hassil.TextChunk():
                after = self._text(part.original_text, place, after)
            case hassil.Alternative():
                after = self._add(place, "", *(self._build(item, place, after) for item in part.items))
            case hassil.Permutation():
                after = self._permutation(part.items, place, after)
            case hassil.Group():
                for item in reversed(part.items):
                    after = self._build(item, place, after)
            case hassil.RuleReference():
                after = self._rule(part.rule_name, place, after)
            case hassil.ListReference():
                after = self._slot(part, place, after)
        self._depth -= 1
        return after

    def _text(self, text: str, place: Part, after: int) -> int:
        if "*" in text or WILDCARD in text:
            raise place.error(f"{text!r} cannot be said; for any words, use a list with `wildcard: true`")
        for fragment in reversed(re.findall(r"\s+|\S+", text)):
            after = self._add(place, GAP if fragment.isspace() else fragment, after)
            if not fragment.isspace():
                self._check_words(after, place)
        return after

    def _check_words(self, node: int, place: Part) -> None:
        """Compiles each word that begins at the node, so that no mistake waits until it is spoken."""
        grammar, ways = self.grammar, [(node, "")]
        for here, word in ways:
            if (label := grammar.labels[here]) != GAP:
                ways += [
                    (after, word + label if isinstance(label, str) else word) for after in grammar.successors[here]
                ]
            elif is_spoken(word):
                try:
                    grammar.query(word.lower())
                except QueryError as error:
                    raise place.error(str(error).partition(", or give its")[0]) from error
            if len(ways) > _MOST_JOINS:
                raise place.error("too many parts are joined into one word here; put spaces between them")
        check_word_count(place, grammar.word_count)

    def _permutation(self, items: list[hassil.Expression], place: Part, after: int) -> int:
        """One node for each set of items that is still to come, and not for each order."""
        if len(items) * 2 ** len(items) > MOST_NODES:
            raise place.error(f"a permutation of {len(items)} parts is too large; split it")
        # An optional item is left out at the end, so that one sentence has one path.
        parts = [self._without_option(item) for item in items]
        optional = sum(1 << number for number, (_, may_lack) in enumerate(parts) if may_lack)
        nodes: list[int] = []
        for left in range(1 << len(parts)):
            firsts = [
                self._build(part, place, nodes[left ^ 1 << n]) for n, (part, _) in enumerate(parts) if left >> n & 1
            ]
            nodes.append(self._add(place, GAP, *firsts, *[after] * (left & optional == left)))
        return nodes[-1]

    def _without_option(self, part: hassil.Expression) -> tuple[hassil.Expression, bool]:
        while isinstance(part, hassil.Sequence):
            inner = [item for item in part.items if not (isinstance(item, hassil.TextChunk) and not item.text.strip())]
            if len(inner) != 1:
                break
            (part,) = inner
        if isinstance(part, hassil.Alternative) and part.is_optional:
            return hassil.Alternative(part.items[:-1]), True
        return part, False

    def _rule(self, name: str, place: Part, after: int) -> int:
        if name not in self.rules:
            raise place.error(f"there is no rule <{name}>; add it under `expansion_rules:`")
        if name in self._within:
            raise place.error(f"the rule <{name}> refers to itself; write the repeats out")
        self._within.append(name)
        first = self.template(self.rules[name].text(), self.rules[name], after)
        self._within.pop()
        return first

    def _slot(self, reference: hassil.ListReference, place: Part, after: int) -> int:
        slot = None if reference.is_capture else reference.slot_name
        if bounds := reference.get_inline_range():
            choices: list[Choice] | None = number_choices(place, dict(zip(("from", "to", "step"), bounds, strict=True)))
        elif reference.list_name in self.lists:
            choices = self.lists[reference.list_name]
        else:
            raise place.error(f"there is no list {{{reference.list_name}}}; add it under `lists:`")
        opening = self._add(place, Opening(reference.slot_name))
        if choices is None:
            gap = self._add(place, GAP, self._add(place, Value(slot), after))
            self.grammar.successors[gap].append(word := self._add(place, WILDCARD, gap))
            self.grammar.successors[opening].append(word)
            return self._add(place, GAP, opening)
        again = self._add(place, Retraction(), opening)
        correction = self._add(place, GAP, *(self._text(f"{words} ", place, again) for words in _CORRECTIONS))
        self.grammar.corrections.update(range(again, correction + 1))
        after = self._add(place, "", after, correction)
        prefixes = {"": opening}
        for choice in filter(self._fits, choices):
            # A number is a word of its own, as in `{level}%`.
            end = self._add(place, Value(slot, choice.value, choice.written), after)
            end = self._add(place, GAP, end) if choice.written else end
            if choice.is_template:
                self.grammar.successors[opening].append(self.template(choice.said, choice.place, end))
            else:
                self._add_words(choice, prefixes, end)
        return opening

    def _add_words(self, choice: Choice, prefixes: dict[str, int], end: int) -> None:
        """Values that begin with the same words share their nodes."""
        if not is_spoken(choice.said):
            raise choice.place.error("there is nothing to say in this value")
        *words, last = choice.said.split()
        prefix = ""
        for word in words:
            before, prefix = prefixes[prefix], f"{prefix}{word} "
            if prefix not in prefixes:
                prefixes[prefix] = self._add(choice.place, GAP)
                self.grammar.successors[before].append(self._text(word, choice.place, prefixes[prefix]))
        self.grammar.successors[prefixes[prefix]].append(self._text(last, choice.place, end))

    def _fits(self, choice: Choice) -> bool:
        context = choice.context or {}
        required = {key: wanted for key, wanted in self.required.items() if key in context}
        return hassil.check_required_context(required, context) and hassil.check_excluded_context(
            self.excluded, context
        )


def _parse(text: str, place: Part) -> hassil.Expression:
    """hassil passes over some stray brackets, so they are checked here."""
    if len(text) > LONGEST_TEMPLATE:
        raise place.error(f"a template may have {LONGEST_TEMPLATE:,} characters; move its choices to a list")
    waiting: list[str] = []
    for bracket in re.findall(r"[][(){}<>]", re.sub(r"\\.", "", text)):
        if bracket in "([{<":
            waiting.append(")]}>"["([{<".index(bracket)])
        elif not waiting or waiting.pop() != bracket:
            raise place.error(f"{bracket} closes nothing in {text[:60]!r}; check its brackets")
        if len(waiting) > DEEPEST:
            raise place.error(f"brackets may be nested {DEEPEST} deep; flatten them")
    if waiting:
        raise place.error(f"{waiting[-1]} is missing in {text[:60]!r}")
    try:
        return hassil.parse_sentence(text).expression
    except (ParseError, AssertionError) as error:
        raise place.error(f"cannot read {text[:60]!r}; look for empty brackets, or | and ; in one group") from error
