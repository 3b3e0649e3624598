"""Starts the program of `listen --run` for each event. No shell is involved, so what was said stays text."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Collection
from typing import Any

from earmark.cli.notices import warn
from earmark.errors import EarmarkError
from earmark.records import Event

MOST_RUNNING = 16
_FIELD = re.compile(r"\{([\w-]+)\}")
# A field inside a longer argument might be inside a script, as in `sh -c "play {song}"`.
_ARGUMENT = re.compile(rf"(-{{0,2}}[\w.-]+=)?{_FIELD.pattern}")
_OPERATORS = {"|", "||", "&", "&&", ";", ">", ">>", "<", "2>"}


class Action:
    def __init__(self, command: str, *, keep_stdout: bool) -> None:
        """With `keep_stdout`, what the program prints goes to standard error."""
        if os.name == "nt":  # there a backslash parts a path, and escapes nothing
            command = command.replace("\\", "\\\\")
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise EarmarkError(f"--run: {str(error).lower()}; check its quotes") from error
        if not self._words or not shutil.which(self._words[0]):
            raise EarmarkError(f"--run: {''.join(self._words[:1])!r} is not a program; give its path")
        for word in self._words:
            if word in _OPERATORS:
                raise EarmarkError(f"--run: there is no shell to read {word!r}; put the command in a script")
            if _FIELD.search(word.replace("${", "")) and not _ARGUMENT.fullmatch(word):
                raise EarmarkError(f"--run: {word!r}: a field is a whole argument, as in {{size}} or --size={{size}}")
        self._stdout = sys.stderr if keep_stdout else None
        self._running: list[subprocess.Popen[bytes]] = []

    def check_fields(self, slots: Collection[str]) -> None:
        known = sorted({"intent", "text", *slots})
        for field in filter(None, map(_ARGUMENT.fullmatch, self._words)):
            if field[2] not in known:
                raise EarmarkError(f"--run: there is no field {{{field[2]}}}; use one of {', '.join(known)}")

    def start(self, event: Event) -> None:
        """Does not wait for the program. A slot that was not said is empty as a field, and absent as a variable."""
        self._reap()
        if len(self._running) >= MOST_RUNNING:
            warn(f"--run: {MOST_RUNNING} programs are still running, so none for {event.text!r}")
            return
        slots = {name: _as_text(value) for name, value in event.slots.items()}
        fields = {"intent": event.intent, "text": event.text} | slots
        arguments = [
            (field[1] or "") + fields.get(field[2], "") if (field := _ARGUMENT.fullmatch(word)) else word
            for word in self._words
        ]
        variables = {name: value for name, value in os.environ.items() if not name.startswith("EARMARK_SLOT_")}
        variables |= {
            "EARMARK_INTENT": event.intent,
            "EARMARK_TEXT": event.text,
            "EARMARK_SLOTS": json.dumps(event.slots),
        }
        variables |= {f"EARMARK_SLOT_{re.sub(r'\W', '_', name).upper()}": value for name, value in slots.items()}
        try:
            self._running.append(
                subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=self._stdout, env=variables)
            )
        except (OSError, ValueError) as error:
            warn(f"--run: cannot start {self._words[0]}: {getattr(error, 'strerror', error)}")

    def wait(self) -> None:
        for process in self._running:
            process.wait()
        self._reap()

    def _reap(self) -> None:
        for process in self._running:
            if process.poll():
                warn(f"--run: {self._words[0]} ended with status {process.returncode}")
        self._running = [process for process in self._running if process.returncode is None]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
