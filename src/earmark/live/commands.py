"""Watches for a grammar's sentences, and decides when each is over."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from earmark.live.candidate import Candidate
from earmark.live.key_phrases import KeyPhrases, Parse
from earmark.live.scene import PAUSE_FRAMES, Scene, Verdict
from earmark.live.spans import Spans
from earmark.live.talk import Talk
from earmark.live.verification import CHECKS, MOST_BESIDE_COST, Check, Finding
from earmark.query.fillers import Fillers
from earmark.query.grammar import Grammar
from earmark.records import FRAME_SECONDS

THRESHOLD = 0.5
# The wait after a sentence that could go on, and after other words that follow one, such as "with, um".
_PATIENCE_FRAMES, _HESITATION_FRAMES = 9, 22
# After this many other words, a sentence is over though there has been no pause.
_MOST_TRAILING = 5
_SOONEST_FRAMES = 3
_CONTEXT_FRAMES = 40
_LEAST_GAIN = 3.0
# A candidate that misses by more is not worth a window of its own.
_HOPELESS_MARGIN = -6.0
_RETRIES = 3


class CommandWatcher:
    def __init__(
        self,
        grammar: Grammar,
        fillers: Fillers,
        least_score: float | None,
        pause: float,
        checks: Sequence[Check] = CHECKS,
    ) -> None:
        self.due: int | None = None
        self._grammar, self._fillers, self._checks = grammar, fillers, checks
        self._least_score = THRESHOLD if least_score is None else least_score
        self._pause_frames = pause / FRAME_SECONDS
        self._skip_words = {word for words in grammar.skip_words for word in words.lower().split()}
        self._accepted_end = self._reported_end = 0
        self._meant: tuple[str, dict[str, Any]] | None = None
        self._undecided: float = math.inf

    def look(self, scene: Scene) -> list[Verdict]:
        return self._decide(scene, int(min(self._undecided, scene.changed - 2)))

    def _decide(self, scene: Scene, first: int) -> list[Verdict]:
        first = max(self._accepted_end, first)
        scene = scene.since(first - _CONTEXT_FRAMES - int(self._pause_frames))
        search = KeyPhrases(self._grammar, Spans(scene, first), Talk(scene, self._fillers, self._skip_words))
        begun = [parse.first for parse in search.unfinished if parse.gain >= _LEAST_GAIN]
        self.due = None
        verdicts: list[Verdict] = []
        for candidate, finding in sorted(self._judged(search), key=lambda pair: pair[0].parse.first):
            start, end = candidate.frames
            if not scene.is_last and (due := self._over_at(candidate, finding)) > scene.now:
                begun.append(candidate.parse.first)
                if finding.margin >= _HOPELESS_MARGIN:
                    self.due = due
                    break
            # A doubtful sentence that came in parts is verified in one window, where the model hears it better.
            elif finding.margin >= _HOPELESS_MARGIN and not candidate.is_plain and (again := scene.rehear(start)):
                return verdicts + self._decide(replace(again, is_last=scene.is_last), min(first, again.changed))
            verdict = self._verdict(candidate, finding)
            if verdict.accepted or start >= self._reported_end:
                self._reported_end = end - 1
                verdicts.append(verdict)
        self._undecided = scene.origin + search.spans.edges[min(begun)] if begun else math.inf
        return verdicts

    def _verdict(self, candidate: Candidate, finding: Finding) -> Verdict:
        (start, end), (intent, slots, sentence) = candidate.frames, candidate.meaning
        score = round(1 / (1 + math.exp(-max(finding.margin, -30))), 4)
        verdict = Verdict(start, end, intent, slots, score, sentence, False, finding.reason)
        if score < self._least_score or finding.margin == -math.inf:
            return (
                verdict if finding.margin < 0 else verdict._replace(reason=f"its score is below {self._least_score:g}")
            )
        is_repeat = (intent, slots) == self._meant and start - self._accepted_end < _PATIENCE_FRAMES
        self._accepted_end, self._meant = end - 1, (intent, slots)
        # The speaker of a sentence that could go on has only hesitated.
        if is_repeat and candidate.is_open:
            return verdict._replace(reason="it only repeats the command before it")
        return verdict._replace(accepted=True, reason=f"its weakest check has a margin of {finding.margin:.1f} nats")

    def _judged(self, search: KeyPhrases) -> Iterator[tuple[Candidate, Finding]]:
        """The best candidates that do not overlap. Where one word fails, the sentence may stand without it."""
        settled: list[Parse] = []
        while parse := _best_apart(search.complete, settled):
            first = candidate, finding = self._check(search, parse)
            for _ in range(_RETRIES):
                if finding.margin >= 0 or not finding.culprit:
                    break
                search.bar(finding.culprit.word, finding.culprit.span)
                near = [other for other in search.complete if other.first < parse.end and parse.first < other.end]
                if not (other := _best_apart(near, settled)):
                    break
                candidate, finding = self._check(search, other)
            yield (candidate, finding) if finding.margin >= 0 else first
            settled += [parse, candidate.parse]

    def _check(self, search: KeyPhrases, parse: Parse) -> tuple[Candidate, Finding]:
        candidate = Candidate(search, parse)
        findings = [Finding(parse.gain, ""), *(finding for check in self._checks for finding in check(candidate))]
        for side, words in (("before", candidate.before), ("after", candidate.after)):
            if self._pause_frames and words(self._pause_frames):
                findings.append(Finding(-math.inf, f"there is no pause {side} it"))
        return candidate, min(findings, key=lambda finding: finding.margin)

    def _over_at(self, candidate: Candidate, finding: Finding) -> int:
        """The frame by which further words would have changed the verdict."""
        end = candidate.frames[1]
        wait = _PATIENCE_FRAMES if candidate.is_open else PAUSE_FRAMES
        if trailing := candidate.after(wait):
            wait = _HESITATION_FRAMES if candidate.is_open else wait
            trailing = candidate.after(wait)[: _MOST_TRAILING + 1]
        last = int(candidate.search.talk.spans[trailing[-1], 1]) if trailing else end
        over = last + wait * (len(trailing) <= _MOST_TRAILING)
        if not candidate.is_open and finding.margin >= MOST_BESIDE_COST:
            over = min(over, end + _SOONEST_FRAMES)
        return max(over, end + math.ceil(self._pause_frames))


def _best_apart(parses: list[Parse], others: list[Parse]) -> Parse | None:
    apart = [one for one in parses if all(one.end <= other.first or other.end <= one.first for other in others)]
    return max((parse for parse in apart if parse.gain >= _LEAST_GAIN), key=lambda parse: parse.gain, default=None)
