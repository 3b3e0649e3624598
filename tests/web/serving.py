"""Runs the real server, and the Chromium that is on the PATH."""

import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from earmark.web.server import make_server, open_door
from earmark.web.site import Site
from tests.processes import EARMARK


@contextmanager
def serving(archive, *paths, token=None):
    """A client of a server in this process."""
    door = open_door("127.0.0.1", 0, token)
    server = make_server(Site(archive, paths), door)
    thread = threading.Thread(target=server.run, args=[[door.listener]])
    thread.start()
    try:
        with httpx.Client(base_url=door.url.partition("?")[0], timeout=300, trust_env=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def command(folder, *arguments, prefix=()):
    """A client of `earmark serve`, which must end cleanly on Ctrl-C."""
    line = [*prefix, *EARMARK, "serve", "--port", "0", "--no-open", *arguments]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().strip(), timeout=300, trust_env=False) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0
        assert "Traceback" not in process.stderr.read()


@contextmanager
def chromium(*flags):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("the page's tests need Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic", *flags])


def get(client, path, **parameters):
    response = client.get(f"api/{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def hits_of(page):
    return [hit for group in page["groups"] for hit in group["hits"]]


def id_of(client, name):
    (recording,) = get(client, "recordings", match=name)["recordings"]
    return recording["id"]
