"""Times every feature through the library, the web API and the command line, at sizes ten times apart.

The library and the server are warm. The command line is a whole process, beside one that only loads a Numba kernel.
Terms and recordings are drawn by `--seed`, so a new seed gives inputs that nothing was tuned to.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import numpy as np

import earmark
from benchmarks.costs import KERNEL
from benchmarks.harness import EARMARK, print_table, run
from benchmarks.large_index import large_index
from earmark import export
from earmark.query.fillers import Learning, learn_fillers
from earmark.records import SAMPLE_RATE
from tests.web.serving import command, get
from training import corpus

HEADER = ["feature", "size", "library ms", "web ms", "command ms", "peak MB", "library, against a tenth of the size"]
PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class Feature:
    name: str
    library: Callable[[], object]
    command: list[object]
    web: Callable[[httpx.Client], object] | None = None
    uses_index: bool = True


def milliseconds(call: Callable[[], object]) -> float:
    """The median of up to five runs after the first. A slow call is run less often, and a very slow one once."""
    times = []
    while len(times) < 6 and sum(times[1:]) < PATIENCE_SECONDS and sum(times) < 8 * PATIENCE_SECONDS:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1000 * median(times[1:] or times)


def searches(archive: earmark.Archive, seed: int) -> Iterator[Feature]:
    """The terms are from an hour that each of the indexes holds."""
    hour = next(entry.file for entry in archive.status().entries if entry.file.name == "0000.opus")
    words = archive.transcript(hour)
    counts = Counter(word.text for word in words)
    rare = [word for word in np.random.default_rng(seed).permutation(words) if counts[word.text] == 1]
    rare = [word for word in rare if len(word.text) > 7]
    word, names, request = rare[0].text, [one.text for one in rare[:50]], " ".join(one.text for one in rare[1:5])
    common, start, end = counts.most_common(100)[-1][0], round(rare[0].start, 2), round(rare[0].start + 1.5, 2)
    span = f"{hour}@{start}-{end}"

    def recording(web: httpx.Client) -> str:
        return get(web, "recordings", match=hour.name)["recordings"][0]["id"]

    def download(web: httpx.Client, path: str, form: str) -> object:
        return web.get(f"api/{path}/export", params={"format": form}).raise_for_status()

    for name, options in (
        ("a rare word", {}),
        ("`--stem`", {"stem": True}),
        ("`--sounds-like`", {"sounds_like": True}),
    ):
        yield Feature(
            f"find {name}",
            partial(archive.find, word, **options),
            ["find", word, *(f"--{option.replace('_', '-')}" for option in options)],
            partial(get, path="find", q=word, **options),
        )
    yield Feature("find a common word, first 100", lambda: archive.find(common, limit=100), ["find", common, "-m", 100])
    yield Feature(
        "count 50 words",
        lambda: list(archive.search(names)),
        ["find", "-c", *(f"--term={name}" for name in names)],
        lambda web: web.post("api/names", json={"text": "\n".join(names)}).raise_for_status(),
    )
    yield Feature(
        "export a common word as CSV",
        lambda: export.documents(archive.find(common), "csv", archive.status()),
        ["find", common, "--format", "csv"],
        lambda web: download(web, f"results/{get(web, 'find', q=common)['id']}", "csv"),
    )
    yield Feature(
        "rank passages",
        lambda: archive.rank(request, passages=True, limit=200),
        ["rank", request, "--passages"],
        lambda web: get(web, "rank", q=request),
    )
    yield Feature(
        "like a span",
        lambda: archive.like(span),
        ["like", span],
        lambda web: get(web, "like", recording=recording(web), start=start, end=end),
    )
    yield Feature(
        "transcript of an hour",
        lambda: export.documents(archive.transcript(hour), "ctm", archive.status(hour)),
        ["transcript", hour, "--format", "ctm"],
        lambda web: download(web, f"recordings/{recording(web)}", "ctm"),
    )
    yield Feature("status", archive.status, ["status"], lambda web: get(web, "status"))
    yield Feature("status `--check`", archive.check, ["status", "--check"])


def on_media(archive: earmark.Archive, seed: int) -> Iterator[Feature]:
    """`archive` holds one recording. The other inputs grow with it."""
    speech, scratch, words = archive.status().entries[0].file, archive.index.with_name("scratch"), archive.transcript()
    keywords = [word.text for word in np.random.default_rng(seed).choice(words, len(words) // 20)]
    corpus.write_audio(clip := speech.with_stem("clip"), corpus.read_audio(speech)[SAMPLE_RATE : 3 * SAMPLE_RATE])
    (reference := speech.with_suffix(".ctm")).write_bytes(*export.documents(words, "ctm", archive.status()).values())
    spans = [{"file": str(speech), "start": word.start, "end": word.end} for word in words[::10]]
    (hits := speech.with_suffix(".jsonl")).write_text("".join(f"{json.dumps(span)}\n" for span in spans))
    sentences = (corpus.DATA / "text" / "presentations.txt").read_text().splitlines()[: len(words) * 5]
    (text := speech.with_suffix(".txt")).write_text("\n".join(sentences))
    listener, advisor = earmark.Listener("hey computer"), earmark.Advisor()

    def afresh(call: Callable[[Path], object]) -> Callable[[], object]:
        return lambda: (call(scratch), shutil.rmtree(scratch))

    adding = afresh(lambda index: earmark.Archive(index).add(speech))
    yield Feature("index", adding, ["index", speech, "--index", scratch], uses_index=False)
    yield Feature("index, with nothing new", lambda: archive.add(speech), ["index", speech])
    yield Feature(
        "like a new clip",
        lambda: archive.like(clip),
        ["like", clip],
        lambda web: web.post("api/like", content=clip.read_bytes()).raise_for_status(),
    )
    yield Feature("repeats", archive.repeats, ["repeats", speech])
    yield Feature("eval", lambda: archive.evaluate(reference), ["eval", reference])
    cutting = afresh(lambda clips: list(export.cut_clips(words[::10], clips)))
    yield Feature("clip one word in 10", cutting, ["clip", hits, "--output", scratch], uses_index=False)
    listening = ["listen", speech, "--word", "hey computer"]
    yield Feature("listen", lambda: list(listener.listen(speech)), listening, uses_index=False)
    yield Feature(
        "advise on one word in 20",
        lambda: advisor.advise(keywords),
        ["advise", *keywords],
        (lambda web: get(web, "advice", word=keywords)) if len(keywords) <= 20 else None,
        uses_index=False,
    )
    learning = partial(learn_fillers, sentences, Learning([], None, 0.001, None))
    yield Feature("fillers, five sentences a word", learning, ["fillers", text], uses_index=False)


def archives(folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, earmark.Archive, Callable]]:
    for hours in options.hours:
        yield f"{hours:,} h", earmark.Archive(large_index(hours, books_only=True)[0]), searches
    chapters = np.random.default_rng(options.seed).permutation(corpus.recordings("train-english"))[:8]
    speech = np.concatenate([corpus.read_audio(chapter) for chapter in chapters])
    for seconds in options.seconds:
        corpus.write_audio(file := folder / str(seconds) / "speech.flac", speech[: seconds * SAMPLE_RATE])
        (archive := earmark.Archive(file.with_name("index"))).add(file)
        yield f"{seconds} s", archive, on_media


def measure(folder: Path, options: argparse.Namespace) -> Iterator[list[object]]:
    (script := folder / "kernel.py").write_text(KERNEL)
    for name, line in (("one Numba kernel", [sys.executable, script]), ("`--help`", [*EARMARK, "--help"])):
        yield [name, "", "", "", round(milliseconds(partial(run, line))), "", ""]
    before: dict[str, float] = {}
    for size, archive, features in archives(folder, options):
        with command(folder, "--index", archive.index) as client:
            for feature in (one for one in features(archive, options.seed) if options.only in one.name):
                library = milliseconds(feature.library)
                web = f"{milliseconds(partial(feature.web, client)):.0f}" if feature.web else ""
                done = run([*EARMARK, *feature.command, *["--index", archive.index] * feature.uses_index])
                shutil.rmtree(archive.index.with_name("scratch"), ignore_errors=True)
                growth = f"{library / before[feature.name]:.1f}" if feature.name in before else ""
                before[feature.name] = library
                yield [
                    feature.name,
                    size,
                    round(library),
                    web,
                    round(1000 * done.seconds),
                    round(done.peak_megabytes),
                    growth,
                ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="*", default=[10, 100, 1000], help="of the indexes to search")
    parser.add_argument("--seconds", type=int, nargs="*", default=[30, 300], help="of the recordings to read")
    parser.add_argument("--only", default="", help="part of a feature's name")
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        print_table(HEADER, measure(Path(folder), parser.parse_args()))


if __name__ == "__main__":
    main()
