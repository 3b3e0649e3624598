"""`earmark serve` on a large index: the API against the library, a very common word in Chromium, and many clients."""

import argparse
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np

import earmark
from benchmarks.harness import EARMARK, print_table
from benchmarks.large_index import large_index
from benchmarks.scale import CLASSES, seconds, terms_of
from tests.web.serving import chromium, command, get, hits_of
from training import corpus

TERMS_A_CLASS, REPEATS = 8, 3
RATIO, SLACK_SECONDS = 1.5, 0.010
CLIENTS, CROWD_SECONDS, LONGEST_CROWD_SECONDS, PUBLICATIONS = 20, 30, 100, 2
# The longest time that the page could not have answered a key.
WATCH_TASKS = """
window.longest = 0;
new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (longest = Math.max(longest, duration))))
    .observe({ type: "longtask" });
"""


@contextmanager
def copy_of(index: Path) -> Iterator[Path]:
    """One that may be written to. Segments and postings never change, so they are only linked."""
    with tempfile.TemporaryDirectory(dir=index.parent.parent) as folder:
        (copy := Path(folder, "index")).mkdir()
        for file in index.iterdir():
            (os.link if file.suffix.startswith((".segment", ".postings")) else shutil.copy)(file, copy / file.name)
        yield copy


def drawn_terms() -> dict[str, list[str]]:
    classes, random = terms_of("books"), np.random.default_rng(0)
    return {
        name: random.choice([term for term in classes if classes[term] == name], TERMS_A_CLASS, replace=False).tolist()
        for name in CLASSES
    }


def race(archive: earmark.Archive, client: httpx.Client, term: str) -> list[float]:
    """Median seconds for the library and the API, in turns, once both are warm. Each request is a whole new search."""
    assert len(archive.find(term)) == get(client, "find", q=term)["total"]
    calls = partial(archive.find, term), partial(get, client, "find", q=term)
    return np.median([[seconds(call) for call in calls] for _ in range(REPEATS)], axis=0).tolist()


def overheads(archive: earmark.Archive, client: httpx.Client, terms: dict[str, list[str]]) -> Iterator[list[object]]:
    times = {name: [race(archive, client, term) for term in some] for name, some in terms.items()}
    times["all"] = [row for rows in times.values() for row in rows]
    for name, rows in times.items():
        library, api = np.array(rows).T
        shares = api / (RATIO * library + SLACK_SECONDS)
        medians = (f"{1000 * np.median(column):.0f} ms" for column in (library, api))
        yield [
            name,
            *medians,
            f"{np.median(api / library):.2f}",
            f"{shares.max():.0%}",
            f"{sum(shares > 1)} of {len(api)}",
        ]


def in_a_browser(client: httpx.Client, word: str) -> Iterator[list[object]]:
    """Each time runs from the action until its result is in the document, and includes Playwright's own delay."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        page.add_init_script(WATCH_TASKS)
        page.goto(str(client.base_url))

        def timed(action: Callable[[], object], until: str) -> str:
            began = time.perf_counter()
            action()
            page.wait_for_function(f"() => {until}")
            return f"{1000 * (time.perf_counter() - began):,.0f} ms"

        def turn(first: int) -> str:
            return timed(
                partial(page.dispatch_event, "#pager > :last-child", "click"),
                f"/^Previous{first}/.test(pager.textContent)",
            )

        marked, settled = "document.querySelector('.hit mark')", "results.ariaBusy === 'false'"
        typing = partial(page.fill, "#query", word)
        yield ["first hits after typing", timed(typing, f"{marked} && pager.textContent.includes('Next')")]
        yield ["next page, while it is counting", turn(51)]
        other = partial(page.fill, "#query", "London")
        yield [
            "another word, while it is counting",
            timed(other, f"{marked}?.textContent.startsWith('lond') && {settled}"),
        ]
        whole = timed(typing, f"{marked} && !{marked}.textContent.startsWith('lond') && {settled}")
        yield [f"all of {word!r}: {page.inner_text('#summary')}", whole]
        yield ["next page", turn(51)]
        yield [
            "next hit",
            timed(partial(page.press, ".listen >> nth=0", "j"), "document.querySelector('#transcript .found')"),
        ]
        yield [
            "slider to 0",
            timed(partial(page.press, "#min-score", "Home"), f"/min_score/.test(location) && {settled}"),
        ]
        yield [
            "surest first",
            timed(partial(page.select_option, "#sort", "score"), f"/sort/.test(location) && {settled}"),
        ]
        longest = page.evaluate("longest")
        yield ["longest task in the page", f"{longest:.0f} ms" if longest else "under 50 ms"]


def visit(address: httpx.URL, terms: list[str], over: threading.Event, seed: int) -> list[tuple[float, bool]]:
    """Searches, moves the slider, reads a transcript and keeps a hit, with no pause. Times each request."""
    random, log = np.random.default_rng(seed), []
    with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:

        def ask(method: str, path: str, **options: object) -> dict | None:
            began = time.perf_counter()
            try:
                response = client.request(method, f"api/{path}", **options).raise_for_status()
            except httpx.HTTPError as error:
                print(error)
                response = None
            log.append((time.perf_counter() - began, response is not None))
            return response.json() if response is not None and response.content else None

        while not over.is_set():
            ask("GET", "status")
            if page := ask("GET", "find", params={"q": random.choice(terms)}):
                ask("GET", f"results/{page['id']}", params={"min_score": 0.1})
                for hit in hits_of(page)[:1]:
                    ask(
                        "GET", f"recordings/{hit['recording']}/words", params={"start": hit["start"], "end": hit["end"]}
                    )
                    ask("PUT", "decisions", json=hit | {"decision": "keep"})
    return log


def crowd(archive: earmark.Archive, client: httpx.Client, terms: list[str]) -> list[object]:
    """It lasts until the indexer has changed the index under the clients a few times."""
    line = [*EARMARK, "index", corpus.DATA / "speech" / "books" / "audio", "--index", archive.index]
    over, sizes = threading.Event(), {archive.status().seconds}
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as indexer, ThreadPoolExecutor(CLIENTS) as pool:
        try:
            while len(sizes) < 2 and indexer.poll() is None:
                time.sleep(0.5)
                sizes.add(archive.status().seconds)
            began, before = time.monotonic(), len(sizes)
            visits = [pool.submit(visit, client.base_url, terms, over, seed) for seed in range(CLIENTS)]
            while time.monotonic() - began < (
                CROWD_SECONDS if len(sizes) - before >= PUBLICATIONS else LONGEST_CROWD_SECONDS
            ):
                time.sleep(0.5)
                sizes.add(archive.status().seconds)
            assert indexer.poll() is None, "indexing ended early"
        finally:
            over.set()
            indexer.terminate()
    times, successes = np.array([row for one in visits for row in one.result()]).T
    waits = (f"{1000 * np.percentile(times, rank):,.0f} ms" for rank in (50, 95))
    return [CLIENTS, len(sizes) - before, len(times), int(sum(successes == 0)), *waits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=1000)
    parser.add_argument("--word", default="and", help="one with 100,000 hits or more")
    parser.add_argument("--books-only", action="store_true", help="make the hours from one speech set")
    arguments = parser.parse_args()
    terms = drawn_terms()
    original, _ = large_index(arguments.hours, books_only=arguments.books_only)
    with copy_of(original) as index, command(index.parent, "--index", index) as client:
        archive = earmark.Archive(index)
        allowed = f"{RATIO} times + {1000 * SLACK_SECONDS:.0f} ms"
        header = ["terms", "library", "API", "median ratio", f"worst, as a share of {allowed}", "over that"]
        print_table(header, overheads(archive, client, terms))
        print_table(["in Chromium", "time"], in_a_browser(client, arguments.word))
        header = ["clients", "changes to the index", "requests", "errors", "median", "95th percentile"]
        print_table(header, [crowd(archive, client, [term for some in terms.values() for term in some])])


if __name__ == "__main__":
    main()
