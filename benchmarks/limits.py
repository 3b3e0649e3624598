"""Exceeds each limit of `docs/limits.md` that a command line can, under a cap on memory and on processor time.

    python -m benchmarks.limits

Each must be refused in one line that names the limit. Needs `setrlimit`.
"""

import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from benchmarks.harness import EARMARK, print_table
from tests.released import released_index
from tests.sounds import lecture, write

MEMORY_BYTES, SECONDS = 1 << 30, 30


class Excess(NamedTuple):
    arguments: list[str]
    says: str
    content: Callable[[], str | int | np.ndarray] | None = None
    """Of the file that the last argument names: text, so many zeros, or sound."""


def _grammar(says: str, sentence: str, **more: object) -> Excess:
    content = {"intents": {"one": {"data": [{"sentences": [sentence]}]}}} | more
    return _grammar_text(says, lambda: yaml.safe_dump(content, width=10**9))


def _grammar_text(says: str, content: Callable[[], str | int]) -> Excess:
    return Excess(["listen", "-", "--grammar", "grammar.yaml"], says, content)


def _words(count: int) -> list[str]:
    return ["q" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number)) for number in range(count)]


def _doubling_aliases() -> str:
    return "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 28))


_CHAIN = {f"r{n}": f"go <r{n + 1}>" for n in range(500)} | {"r500": "end"}
_DOUBLING = {f"r{n}": f"<r{n + 1}> <r{n + 1}>" for n in range(40)} | {"r40": "go"}
EXCESSES = {
    "a term's length": Excess(["find", "a" * 100_000], "500 characters"),
    "a term's alternatives": Excess(["find", "a|" * 200 + "a"], "100 alternatives"),
    "a pronunciation's length": Excess(["find", "--language", "de", "777777 " * 70], "1000 phones"),
    "terms in a batch": Excess(["find", "-f", "terms"], "50,000 terms", lambda: "\n".join(_words(250_000))),
    "a list's size": Excess(["find", "-f", "terms"], "4 MB", lambda: 1 << 33),
    "a lexicon's size": Excess(["find", "word", "--lexicon", "names"], "4 MB", lambda: 1 << 33),
    "terms for --near": Excess(["find", "word", *(f"--near={word}" for word in _words(101))], "100 terms"),
    "a glob's wildcards": Excess(["find", "word", "--glob", "*?" * 40 + "x"], "6 wildcards"),
    "a request's length": Excess(["rank", "radio " * 20_000], "10,000 characters"),
    "a request's terms": Excess(["rank", " ".join(_words(900))], "200 terms"),
    "a clip's length": Excess(["like", "long.wav"], "60 s of speech", lambda: np.tile(lecture(), 12)),
    "clips in a batch": Excess(["like", *(f"{n}.wav" for n in range(5001))], "5,000 examples"),
    "a reference's size": Excess(["eval", "said.srt"], "256 MB", lambda: 1 << 33),
    "a text for fillers": Excess(["fillers", "text"], "4 MB", lambda: 1 << 33),
    "time to settle": Excess(["index", "--watch", ".", "--settle", "inf"], "a day"),
    "wake phrases": Excess(["listen", "-", *(f"--word={word}" for word in _words(101))], "100 wake phrases"),
    "a wake phrase's length": Excess(["listen", "-", "--word", "hello " * 80], "60 letters"),
    "a grammar's size": _grammar_text("1 MB", lambda: 1 << 33),
    "a grammar's depth": _grammar_text("30 deep", lambda: "[" * 500_000),
    "a grammar's aliases": _grammar_text("aliases", _doubling_aliases),
    "a grammar's words": _grammar("10,000 different", "{x}", lists={"x": {"values": [" ".join(_words(10_001))]}}),
    "a range's numbers": _grammar("10,000 numbers", "{x}", lists={"x": {"range": {"from": 0, "to": 10**11}}}),
    "a template's length": _grammar("10,000 characters", "go " * 100_000),
    "a template's depth": _grammar("40 deep", "(" * 4000 + "go" + ")" * 4000),
    "a chain of rules": _grammar("too deeply", "<r0>", expansion_rules=_CHAIN),
    "a permutation's parts": _grammar("too large", f"({';'.join(_words(40))})"),
    "parts of one word": _grammar("too many parts", "a" + "(b|c)" * 60),
    "a grammar's nodes": _grammar("500,000 nodes", "<r0>", expansion_rules=_DOUBLING),
}


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def exceed(name: str, folder: Path) -> float:
    """Asserts the refusal, and returns the processor seconds that it took."""
    arguments, says, content = EXCESSES[name]
    released_index(folder)
    match content and content():
        case str(text):
            (folder / arguments[-1]).write_text(text)
        case int(size):
            with (folder / arguments[-1]).open("wb") as file:
                file.truncate(size)
        case np.ndarray() as samples:
            write(folder / arguments[-1], samples)
    before = os.times()
    done = subprocess.run(
        [*EARMARK, *arguments],
        cwd=folder,
        input="",
        capture_output=True,
        text=True,
        preexec_fn=_cap,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "EARMARK_INDEX": ".earmark"},  # each thread takes memory
        check=False,
    )
    said = done.stderr.splitlines()
    assert (done.returncode, done.stdout, len(said)) == (2, "", 1), (name, done.returncode, done.stderr[-2000:])
    assert says in said[0], (name, said[0])
    return sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    def row(name: str) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            return [name, f"{exceed(name, Path(folder)):.1f}"]

    print_table(["limit exceeded", "processor seconds to refuse it"], map(row, EXCESSES))


if __name__ == "__main__":
    main()
