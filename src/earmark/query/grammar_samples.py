"""Lists a little of what a grammar accepts: its shortest sentences, and its slots' values."""

from collections import Counter, defaultdict, deque

from earmark.query.grammar import END, GAP, WILDCARD, Grammar, Intent, Opening, Retraction, Trail, Value, is_spoken

_WAYS_TO_A_NODE = 8
MOST_VALUES = 1000


def short_sentences(grammar: Grammar) -> dict[str, str]:
    """Each with its intent. Sentences that differ only in a slot's value count once, and wildcards are left out."""
    sentences: dict[str, str] = {}
    ways: Counter[int] = Counter()
    seen = set()
    waiting: deque[tuple[int, str, str, bool]] = deque([(grammar.root, "", "", False)])
    while waiting:
        node, text, frame, in_slot = waiting.popleft()
        for word, steps in grammar.steps(node).items():
            for target, trail in steps:
                if word == END and isinstance(intent := trail[-1], Intent) and text:
                    sentences.setdefault(text.strip(), repr((intent.name, intent.slots)))
                elif word != END and not any(isinstance(label, Retraction) for label in trail):
                    is_value, still = _in_slot(trail, in_slot)
                    way = target, frame if is_value else f"{frame} {word}"
                    if way not in seen and ways[target] < _WAYS_TO_A_NODE and target not in grammar.corrections:
                        seen.add(way)
                        ways[target] += 1
                        waiting.append((target, text + f" {word}" * (word != WILDCARD), way[1], still))
    return sentences


def _in_slot(trail: Trail, inside: bool) -> tuple[bool, bool]:
    """Whether the word of a step is within a slot, and whether the step ends within one."""
    word_inside = inside
    for label in trail:
        if isinstance(label, Opening | Value):
            inside = isinstance(label, Opening)
        elif isinstance(label, str) and label != GAP:
            word_inside = inside
    return word_inside, inside


def slot_values(grammar: Grammar) -> dict[str, dict[str, str]]:
    """For each slot, up to so many ways to say a value, each with the value."""
    slots: dict[str, dict[str, str]] = defaultdict(dict)
    for opening, label in enumerate(grammar.labels):
        if not isinstance(label, Opening):
            continue
        values, waiting, tried = slots[label.slot], deque((node, "") for node in grammar.successors[opening]), 0
        while waiting and len(values) < MOST_VALUES and (tried := tried + 1) < 100 * MOST_VALUES:
            node, text = waiting.popleft()
            match grammar.labels[node]:
                case Value(_, value, _) if is_spoken(text):
                    said = " ".join(text.lower().split())
                    values.setdefault(said, repr(said if value is None else value))
                case str(more) if more != WILDCARD:
                    waiting += [(following, text + more) for following in grammar.successors[node]]
    return {slot: values for slot, values in slots.items() if values}
