"""PocketSphinx on the tasks of `benchmarks.listening`, with its own English model and default settings.

It is given each order's clip, so it need not find the ends. It has no verification, and any complete parse is accepted.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from benchmarks.harness import print_table
from benchmarks.listening import COFFEE, TEST_ORDERS, wake_phrases
from benchmarks.noisy import in_kitchen
from earmark.query.grammar import END, Grammar
from earmark.query.grammar_file import read_grammar
from earmark.records import SAMPLE_RATE
from training import corpus
from training.fit_alone import FITTED_TAKES

TALK_FILES = 4
MISSING_WORDS = {"snowboy": "S N OW B OY", "americano": "AH M EH R IH K AA N OW"}


class Sphinx:
    def __init__(self) -> None:
        self.decoder = Decoder(lm=None, loglevel="FATAL")
        for word, phones in MISSING_WORDS.items():
            if self.decoder.lookup_word(word) is None:
                self.decoder.add_word(word, phones)
        self.compute = self.seconds = 0.0

    def hear(self, paths: list[Path], name: str, first: int = 0) -> Iterator[tuple[corpus.Clip, str]]:
        """Each clip, with what was recognised in it."""
        self.compute = self.seconds = 0.0
        for path in paths:
            pcm = np.rint(corpus.read_audio(path).clip(-1, 1) * 32767).astype(np.int16)
            for clip in [clip for clip in corpus.clips(name) if clip.file == path.name][first:]:
                began = time.process_time()
                self.decoder.start_utt()
                span = slice(round(clip.start * SAMPLE_RATE), round(clip.end * SAMPLE_RATE))
                self.decoder.process_raw(pcm[span].tobytes(), full_utt=True)
                self.decoder.end_utt()
                guess = self.decoder.hyp()
                self.compute, self.seconds = (
                    self.compute + time.process_time() - began,
                    self.seconds + clip.end - clip.start,
                )
                yield clip, guess.hypstr if guess else ""

    def row(self, task: str, outcomes: list[bool]) -> list[str]:
        share = f"{np.mean(outcomes):.1%} ({sum(outcomes)} of {len(outcomes)})"
        return [task, share, f"{self.seconds / 3600:.2f}", f"{self.compute / self.seconds:.1%}"]


def transitions(grammar: Grammar) -> list[tuple[object, ...]]:
    """Our own graph, without its corrections. State 0 is the start and state 1 the end."""
    states, nodes, arcs = {grammar.root: 0}, [grammar.root], []
    for node in nodes:
        for word, steps in grammar.steps(node).items():
            for target in (step.target for step in steps if step.target not in grammar.corrections):
                if word != END and target not in states:
                    states[target] = len(states) + 1
                    nodes.append(target)
                arcs.append((states[node], 1, 1.0) if word == END else (states[node], states[target], 1.0, word))
    return arcs


def slots_of(grammar: Grammar, text: str) -> dict[str, str] | None:
    meaning = grammar.read(text)
    return meaning and meaning.slots


def rows() -> Iterator[list[str]]:
    sphinx, grammar, talk = Sphinx(), read_grammar(COFFEE), corpus.recordings("voices")[:TALK_FILES]
    (keywords := corpus.WORK / "wake.kws").write_text("".join(f"{phrase}\n" for phrase in wake_phrases()))
    sphinx.decoder.add_kws("wake", str(keywords))
    sphinx.decoder.activate_search("wake")
    for decibels in (None, 10):
        heard = sphinx.hear(in_kitchen("wake", decibels), "wake", FITTED_TAKES)
        yield sphinx.row(f"wake phrases found, noise {decibels}", [clip.text in text for clip, text in heard])
    yield sphinx.row("sentences of talk that wake it", [bool(text) for _, text in sphinx.hear(talk, "voices")])

    sphinx.decoder.add_fsg("coffee", sphinx.decoder.create_fsg("coffee", 0, 1, transitions(grammar)))
    sphinx.decoder.activate_search("coffee")
    for decibels in (None, 12):
        right = [
            slots_of(grammar, text) == {name: value.strip() for name, value in json.loads(clip.label)["slots"].items()}
            for clip, text in sphinx.hear(in_kitchen("orders", decibels, TEST_ORDERS), "orders")
        ]
        yield sphinx.row(f"orders right, noise {decibels}", right)
    accepted = [slots_of(grammar, text) is not None for _, text in sphinx.hear(talk, "voices")]
    yield sphinx.row("sentences of talk taken for orders", accepted)


if __name__ == "__main__":
    print_table(["task", "PocketSphinx", "hours", "share of a core"], rows())
