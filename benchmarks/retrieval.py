"""Retrieval of minute-long messages, against the same ranker on the true text; and the figure of merit.

The messages are cut from the indexes of whole chapters, between clips. A request is three to five of one message's
words, and that message is its one right answer.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import ir_measures

import earmark
from benchmarks.accuracy import indexed, references
from benchmarks.harness import print_table
from earmark import Entry, Hit, State, Status, Weighting
from earmark.evaluation.messages import Messages
from earmark.evaluation.references import read_reference
from earmark.evaluation.retrieval import draw_requests
from earmark.query.prose import request_terms
from earmark.query.stems import stem
from earmark.search.ranking import Ranker

SETS = ("books", "calls")
# The default weighting and its constants were chosen on the second draw.
REPORTED, CHOOSING = {"seed": 0, "count": 300}, {"seed": 1, "count": 3000}


class Collection:
    """Each message stands for a recording, named by its number."""

    def __init__(self, name: str, draw: dict[str, int]) -> None:
        self.messages = Messages(read_reference(references(name) / "segments.tsv"))
        lengths = [clips[-1].end - clips[0].start for clips in self.messages.said]
        self.status = Status(tuple(Entry(Path(str(n)), State.INDEXED, length) for n, length in enumerate(lengths)))
        texts = [" ".join(clip.text for clip in clips) for clips in self.messages.said]
        self.requests = draw_requests({n: request_terms(text, str) for n, text in enumerate(texts)}, **draw)
        self.terms = sorted({term for _, terms in self.requests for term in terms})
        by_stem = defaultdict(list)
        for number, text in enumerate(texts):
            for word in text.split():
                by_stem[stem(word)].append(Hit(word, Path(str(number)), 0, None, 0, 0, 1.0, True, word, (0, 0)))
        self.written = {term: by_stem[stem(term)] for term in self.terms}

    def heard(self, archive: earmark.Archive) -> dict[str, list[Hit]]:
        return {
            term: [self._in_message(hit, hit.start, hit.end) for hit in hits]
            for term, hits in zip(self.terms, archive.search(self.terms, stem=True), strict=True)
        }

    def transcribed(self, archive: earmark.Archive) -> dict[str, list[Hit]]:
        by_stem = defaultdict(list)
        for word in archive.transcript():
            hit = Hit(word.text, word.file, 0, None, 0, 0, 1.0, True, word.text, (0, 0))
            by_stem[stem(word.text)].append(self._in_message(hit, word.start, word.end))
        return {term: by_stem[stem(term)] for term in self.terms}

    def average_precision(self, hits: dict[str, list[Hit]], weighting: Weighting) -> float:
        ranker, answers, run = Ranker(weighting=weighting, limit=100), {}, {}
        for number, (message, terms) in enumerate(self.requests):
            answers[str(number)] = {str(message): 1}
            ranked = ranker.rank(" ".join(terms), [hits[term] for term in terms], self.status)
            run[str(number)] = {str(result.file): result.score for result in ranked}
        # A request with no results counts as 0.
        return sum(each.value for each in ir_measures.iter_calc([ir_measures.AP], answers, run)) / len(self.requests)

    def _in_message(self, hit: Hit, start: float, end: float) -> Hit:
        return replace(hit, file=Path(str(self.messages.at(hit.file.name, (start + end) / 2))))


def measure(name: str, draw: dict[str, int]) -> dict:
    archive, collection = earmark.Archive(indexed(name)), Collection(name, draw)
    sources = {
        "text": collection.written,
        "speech": collection.heard(archive),
        "transcript": collection.transcribed(archive),
    }
    terms = (references(name) / "terms.txt").read_text().splitlines()
    return {
        "messages": len(collection.messages),
        "fom": archive.evaluate(references(name) / "segments.tsv", terms=terms).fom,
        "average_precision": {
            weighting: {source: collection.average_precision(hits, weighting) for source, hits in sources.items()}
            for weighting in Weighting
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--choosing", action="store_true", help="use the requests on which the default was chosen")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    results = {name: measure(name, CHOOSING if arguments.choosing else REPORTED) for name in arguments.sets}
    if arguments.json:
        print(json.dumps(results))
        return
    print_table(
        ["set", "weighting", "true text", "Earmark", "of the text", "on the transcript", "of the text"],
        (
            [name, weighting, of["text"], *(cell for key in ("speech", "transcript") for cell in _beside(of, key))]
            for name, result in results.items()
            for weighting, of in result["average_precision"].items()
        ),
    )
    print_table(
        ["set", "messages", "figure of merit"],
        ([name, result["messages"], f"{result['fom']:.1%}"] for name, result in results.items()),
    )


def _beside(precisions: dict[str, float], source: str) -> list[object]:
    return [precisions[source], f"{precisions[source] / precisions['text']:.1%}"]


if __name__ == "__main__":
    main()
