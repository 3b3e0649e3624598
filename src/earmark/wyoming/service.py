"""What all connections share: one model, a grammar that is read again when it changes, and the description."""

import threading
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from wyoming.info import AsrModel, AsrProgram, Attribution, Info, WakeModel, WakeProgram

from earmark.acoustic.model import REPOSITORY
from earmark.errors import EarmarkError
from earmark.listener import Listener
from earmark.media.pcm import Samples

_CREDIT = Attribution("Earmark, with NVIDIA's Parakeet", f"https://huggingface.co/{REPOSITORY}")


class Service:
    def __init__(self, listener: Listener, grammar: Path | None, say: Callable[[str], None], *, free: bool) -> None:
        """With `free`, speech that is no sentence of the grammar is given as it was heard."""
        self.listener, self.say = listener, say
        self.transcribes = bool(grammar) or free
        self._grammar, self._free = grammar, free
        self._stamp = self._grammar_stamp()
        self._lock = threading.Lock()

    def describe(self) -> Info:
        """Home Assistant shows a wake word by its description, and asks for it by its name."""
        release, about = version("earmark"), "Wake phrases and verified commands"
        phrases = [WakeModel(name, _CREDIT, True, name, release, ["en"], name) for name in self.listener.phrases]
        speech = [AsrModel("earmark", _CREDIT, True, about, release, ["en"])]
        return Info(
            asr=[AsrProgram("earmark", _CREDIT, True, about, release, speech)] * self.transcribes,
            wake=[WakeProgram("earmark", _CREDIT, True, about, release, phrases)] * bool(phrases),
        )

    def transcribe(self, samples: Samples) -> str:
        with self._lock:
            self._reload()
        heard = self.listener.fork(phrases=()).understand(samples)
        for event in heard.events:
            if not event.accepted:
                self.say(f"Rejected {event.text!r}: {event.reason}")
        best = max((event for event in heard.events if event.accepted), key=lambda event: event.score, default=None)
        return best.text if best else heard.transcript * self._free

    def _reload(self) -> None:
        if not self._grammar or (stamp := self._grammar_stamp()) == self._stamp:
            return
        self._stamp = stamp
        try:
            self.listener.load_grammar(self._grammar)
            self.say(f"Read {self._grammar} again.")
        except EarmarkError as error:
            self.say(f"earmark: warning: {error}; the last good grammar stays in use")

    def _grammar_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._grammar.stat() if self._grammar else None
        except OSError:
            return None
        return status and (status.st_mtime_ns, status.st_size, status.st_ino)
