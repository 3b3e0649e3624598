"""All that the routes share for as long as the server runs."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from earmark.advisor import Advisor
from earmark.archive import Archive
from earmark.errors import EarmarkError
from earmark.query.reading import Lexicon
from earmark.records import Word
from earmark.store.decisions import Decisions
from earmark.web.holdings import Holdings, LatestHoldings
from earmark.web.indexing import BackgroundIndexing
from earmark.web.paging import page_of
from earmark.web.previews import Previews
from earmark.web.results import Result, Results
from earmark.web.schema import Page, View

_KEPT_TRANSCRIPTS = 8


class Site:
    def __init__(self, archive: Archive, paths: Sequence[Path] = (), lexicon: Lexicon | None = None) -> None:
        self.archive, self.lexicon = archive, lexicon
        self.decisions = Decisions(archive.index)
        self.holdings = LatestHoldings(archive, self.decisions)
        self.indexing = BackgroundIndexing(archive, paths)
        self.results = Results()
        self.previews = Previews()
        self.hearing = threading.Lock()
        """Held while an example is heard, so that the model is in memory once."""
        self._transcripts = lru_cache(_KEPT_TRANSCRIPTS)(self._transcribe)

    def open(self) -> None:
        self.indexing.start()
        threading.Thread(target=self._warm_up).start()

    def close(self) -> None:
        self.results.close()
        self.indexing.stop()
        self.previews.close()

    @cached_property
    def advisor(self) -> Advisor:
        return Advisor()

    def page(self, result: Result, view: View) -> Page:
        return page_of(result, view, self.holdings(), self.decisions)

    def transcript(self, recording: str) -> list[Word]:
        holdings = self.holdings()
        return self._transcripts(holdings, holdings.entry(recording).file)

    def _transcribe(self, _: Holdings, file: Path) -> list[Word]:
        return self.archive.transcript(file)

    def _warm_up(self) -> None:
        """Loads the kernels while the user is still typing."""
        with suppress(EarmarkError):
            self.archive.find("earmark", limit=1)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
