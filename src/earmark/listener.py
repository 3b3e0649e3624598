"""The public API for live sound: feed samples, and get wake phrases and commands."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from earmark.advice.background import general
from earmark.advice.prediction import predict
from earmark.advice.verdicts import judge
from earmark.errors import MediaError, QueryError
from earmark.extras import needing
from earmark.indexing.clips import hear_clips, read_windows
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.live.commands import CommandWatcher
from earmark.live.hearing import KEPT_FRAMES, hear_whole, rehearsal
from earmark.live.scene import Watcher
from earmark.live.stream import Stream, events_in
from earmark.live.verification import CHECKS
from earmark.live.wake import Phrase, SpokenPhrase, TypedPhrase, WakeWatcher
from earmark.media.pcm import Samples, read_blocks
from earmark.query.clip import parse_clip
from earmark.query.fillers import STYLES, Fillers, style_phrases
from earmark.query.grammar import Grammar, Intent, Value
from earmark.query.graph import compile_term
from earmark.query.options import check_score
from earmark.query.reading import Reading
from earmark.records import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, WEIGHTS, Advice, Event, PathLike, Progress
from earmark.search.examples import Example, cut_example

MOST_PHRASES = 100
LONGEST_PAUSE_SECONDS = 5
LONGEST_UTTERANCE_SECONDS = round(KEPT_FRAMES * FRAME_SECONDS)
_LONGEST_PHRASE_SECONDS = 5
_LONGEST_PHRASE_LETTERS = 60


class ListenOptions(TypedDict, total=False):
    magic: str | None
    pause: float
    fillers: str | Iterable[str] | None
    min_score: float | None
    false_per_hour: float | None
    explain: bool
    model: PathLike | None
    progress: Callable[[Progress], None] | None


@dataclass(frozen=True)
class Utterance:
    events: list[Event]
    transcript: str


class Listener:
    """Listens to one stream of mono sound at 16 kHz, for typed `words`, spoken `examples` and a `grammar`'s sentences.

    `examples` gives one or more clips for each phrase, and replaces a typed phrase of the same name.
    """

    def __init__(
        self,
        words: str | Iterable[str] = (),
        *,
        examples: Mapping[str, PathLike | Sequence[PathLike]] | None = None,
        grammar: PathLike | None = None,
        **options: Unpack[ListenOptions],
    ) -> None:
        if unknown := options.keys() - ListenOptions.__optional_keys__:
            raise TypeError(f"Listener() got an unexpected keyword argument {min(unknown)!r}")
        clips = {name: _listed(takes) for name, takes in (examples or {}).items()}
        replaced = {name.casefold() for name in clips}
        typed = {word.casefold(): word for word in _listed(words) if word.casefold() not in replaced}
        _check(options, len(typed) + len(clips), has_grammar=grammar is not None)
        self._options = options
        self._checks = CHECKS  # `benchmarks/listening.py` leaves some out, to measure them
        self._fillers = _fillers(options.get("fillers"))
        self._grammar = None if grammar is None else self._read(grammar)
        phrases: list[Phrase] = list(map(_typed_phrase, typed.values()))
        if options.get("false_per_hour") is not None and (not phrases or any(map(_has_prefix, phrases))):
            raise QueryError("--false-per-hour is for phrases that are typed in full; give them with --word")
        # Every mistake that can be found without the model is found before it is loaded.
        sounds = {
            name: [(clip, read_windows(clip)) for clip in map(parse_clip, takes)] for name, takes in clips.items()
        }
        model = options.get("model") or os.environ.get("EARMARK_MODEL")
        loading = IndexOptions(Path(model) if model else None, report=options.get("progress") or (lambda _: None))
        self._ear = load_ear(loading, (WEIGHTS / "code.npz").read_bytes())
        for name, takes in sounds.items():
            phrases.append(_spoken_phrase(name, list(map(cut_example, hear_clips(self._ear, takes)))))
        least = options.get("min_score")
        self._phrases = phrases if least is None else [replace(phrase, threshold=least) for phrase in phrases]
        if (rate := options.get("false_per_hour")) is not None:
            self._phrases = [
                replace(phrase, threshold=predict(phrase.queries, general()).threshold_for(rate))
                if isinstance(phrase, TypedPhrase)
                else phrase
                for phrase in self._phrases
            ]
        self._restart()

    @property
    def phrases(self) -> list[str]:
        return [phrase.name for phrase in self._phrases]

    @property
    def advice(self) -> list[Advice]:
        """How each typed phrase is expected to fare at its threshold. There is none for a prefix."""
        return [
            judge(phrase.name, predict(phrase.queries, general()), phrase.threshold)
            for phrase in self._phrases
            if isinstance(phrase, TypedPhrase) and not _has_prefix(phrase)
        ]

    @property
    def slots(self) -> set[str]:
        """The names of the grammar's slots."""
        labels = self._grammar.labels if self._grammar else []
        fixed = {slot for label in labels if isinstance(label, Intent) for slot in label.slots}
        return fixed | {label.slot for label in labels if isinstance(label, Value) and label.slot}

    def feed(self, samples: ArrayLike) -> list[Event]:
        """Takes any number of samples, as floats from -1 to 1 or as int16, and returns the events that they settle."""
        return self._wanted(self._stream.feed(_as_samples(samples)))

    def skip(self, seconds: float) -> list[Event]:
        """Says that so much sound was lost. Nothing is matched across the gap, and later times allow for it."""
        if not 0 <= seconds < np.inf:
            raise MediaError(f"a gap lasts 0 seconds or more, not {seconds}")
        return self._wanted(self._stream.skip(round(seconds * SAMPLE_RATE)))

    def finish(self) -> list[Event]:
        """Ends the stream, and returns what was still pending. The next sample starts a new stream, at time 0."""
        events = self.skip(0)
        self._restart()
        return events

    def listen(self, file: PathLike, warn: Callable[[str], None] = lambda _: None) -> Iterator[Event]:
        """The events of a recording, as if it were fed, in a stream of its own. `warn` is told of any damage."""
        own, path = self.fork(), Path(file)
        for missing, samples in read_blocks(path, warn):
            events = (own.skip(missing / SAMPLE_RATE) if missing else []) + own.feed(samples)
            yield from (replace(event, file=path.absolute()) for event in events)
        yield from (replace(event, file=path.absolute()) for event in own.finish())

    def understand(self, samples: ArrayLike) -> Utterance:
        """Hears one whole utterance at once, apart from the stream: for when something else has found its end."""
        sound = _as_samples(samples)
        if len(sound) > KEPT_FRAMES * FRAME_SAMPLES:
            raise MediaError(f"an utterance may last {LONGEST_UTTERANCE_SECONDS} s; feed longer sound as a stream")
        if not len(sound):
            return Utterance([], "")
        scene = hear_whole(self._ear, sound)
        return Utterance(self._wanted(events_in(scene, self._watchers())), " ".join(scene.words))

    def fork(self, phrases: Collection[str] | None = None, *, commands: bool = True) -> Self:
        """A listener for another stream, which shares the model. It may be for some of the phrases, or no commands."""
        other = copy.copy(self)
        other._phrases = [phrase for phrase in self._phrases if phrases is None or phrase.name in phrases]
        other._grammar = self._grammar if commands else None
        other._restart()
        return other

    def load_grammar(self, grammar: PathLike) -> None:
        """Replaces the grammar, and starts a new stream. A grammar with a mistake changes nothing."""
        self._grammar = self._read(grammar)
        self._restart()

    def warm_up(self) -> None:
        """Loads the kernels now, so that the first thing said does not wait for them."""
        events_in(rehearsal(self._ear), self._watchers())

    def _read(self, grammar: PathLike) -> Grammar:
        with needing("listen", "a grammar"):
            from earmark.query.grammar_file import read_grammar  # noqa: PLC0415 - an extra

        return read_grammar(Path(grammar), self._options.get("magic"))

    def _watchers(self) -> list[Watcher]:
        watchers: list[Watcher] = [WakeWatcher(self._phrases)] if self._phrases else []
        if self._grammar:
            least, pause = self._options.get("min_score"), self._options.get("pause", 0)
            watchers.append(CommandWatcher(self._grammar, self._fillers, least, pause, self._checks))
        return watchers

    def _restart(self) -> None:
        self._stream = Stream(self._ear, self._watchers())

    def _wanted(self, events: list[Event]) -> list[Event]:
        return [event for event in events if event.accepted or self._options.get("explain")]


def _listed(one_or_more: Any) -> list[Any]:
    return [one_or_more] if isinstance(one_or_more, str | os.PathLike) else list(one_or_more)


def _check(options: ListenOptions, phrases: int, *, has_grammar: bool) -> None:
    if phrases > MOST_PHRASES:
        raise QueryError(f"there may be {MOST_PHRASES} wake phrases; for more, write a grammar")
    if not has_grammar and (options.get("magic") or options.get("pause")):
        raise QueryError("--magic and --pause are for commands; give a --grammar too")
    if not 0 <= options.get("pause", 0) <= LONGEST_PAUSE_SECONDS:
        raise QueryError(f"a pause lasts from 0 to {LONGEST_PAUSE_SECONDS} s, not {options['pause']}")
    if (rate := options.get("false_per_hour")) is not None and not rate > 0:
        raise QueryError(f"a rate of false alarms is more than 0 an hour, not {rate}")
    check_score(options.get("min_score"))


def _fillers(given: str | Iterable[str] | None) -> Fillers:
    if given is None:
        return Fillers(phrase for style in STYLES for phrase in style_phrases(style))
    return Fillers(style_phrases(given) if isinstance(given, str) else given)


def _typed_phrase(text: str) -> TypedPhrase:
    queries = list(map(compile_term, Reading().read(text).terms))
    if max(len(query.forms[0]) for query in queries) > _LONGEST_PHRASE_LETTERS:
        raise QueryError(f"{text[:30]!r}...: a wake phrase may have {_LONGEST_PHRASE_LETTERS} letters; shorten it")
    return TypedPhrase(text, queries)


def _has_prefix(phrase: Phrase) -> bool:
    return isinstance(phrase, TypedPhrase) and any(query.term.open_slots for query in phrase.queries)


def _spoken_phrase(name: str, takes: list[Example]) -> SpokenPhrase:
    if not takes:
        raise QueryError(f"{name!r} has no takes; give a recording of it")
    for take in takes:
        if len(take.speech.codes) * FRAME_SECONDS > _LONGEST_PHRASE_SECONDS:
            raise QueryError(f"{take.name}: a take may have {_LONGEST_PHRASE_SECONDS} s of speech; give FILE@1.2-2.5")
    return SpokenPhrase(name, takes)


def _as_samples(samples: ArrayLike) -> Samples:
    array = np.asarray(samples)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or not (array.dtype == np.int16 or array.dtype.kind == "f"):
        raise MediaError("samples are one channel at 16 kHz: an array of int16, or of floats from -1 to 1")
    if array.dtype == np.int16:
        return np.asarray(array / 32768, np.float32)
    return np.asarray(np.nan_to_num(array.clip(-32768, 32768)), np.float32)
