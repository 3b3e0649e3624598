"""Reads several indexes as one. A file or a recording that more than one of them holds counts once."""

from collections.abc import Callable, Sequence
from operator import is_

from earmark.errors import StoreError
from earmark.records import State
from earmark.store.catalogue import Catalogue, KnownFile, Listing, Snapshot


class Union:
    """It is read as a `Catalogue` is."""

    def __init__(self, catalogues: Sequence[Catalogue]) -> None:
        self._catalogues = catalogues
        self.folder = catalogues[0].folder
        self._listed: tuple[list[Listing], Listing] | None = None

    def listing(self) -> Listing:
        """An empty index among them is refused: it is a mistake, or a drive that is away."""
        listings, listed = [catalogue.listing() for catalogue in self._catalogues], self._listed
        if listed and all(map(is_, listed[0], listings, strict=True)):
            return listed[1]
        pieces = next((listing.pieces for listing in listings if listing.pieces), [])
        for catalogue, listing in zip(self._catalogues, listings, strict=True):
            if not listing.files:
                raise StoreError(f"{catalogue.folder}: nothing is indexed there; check the name after --index")
            if listing.pieces not in ([], pieces):
                raise StoreError(f"{catalogue.folder}: made with another model than the others; search it alone")
        parts = {name: recordings for listing in listings for name, recordings in listing.parts.items()}
        checksums = {name: checksum for listing in listings for name, checksum in listing.checksums.items()}
        united = Listing(_best_of_each([listing.files for listing in listings]), parts, checksums, pieces)
        self._listed = listings, united
        return united

    def files(self) -> list[KnownFile]:
        return self.listing().files

    def snapshot(self, wanted: Callable[[KnownFile], bool] = lambda _: True) -> Snapshot:
        pieces = self.listing().pieces
        snapshots = [catalogue.snapshot() for catalogue in self._catalogues]
        files = list(filter(wanted, _best_of_each([snapshot.files for snapshot in snapshots])))
        holders = [(known, snapshot) for snapshot in snapshots for known in snapshot.files]
        # Of the indexes that hold a recording, the one with the most of it comes last, and so is the one read.
        holder = {known.recording: its for known, its in sorted(holders, key=lambda row: row[0].entry.seconds)}
        recordings = {known.recording for known in files}
        parts = {
            segment: own
            for snapshot in snapshots
            for segment, held in snapshot.parts.items()
            if (own := {one for one in held & recordings if holder.get(one) is snapshot})
        }
        return Snapshot(files, parts, pieces)

    def code_weights(self) -> bytes:
        first, *others = [catalogue for catalogue in self._catalogues if catalogue.listing().pieces] or self._catalogues
        weights = first.code_weights()
        if other := next((other for other in others if other.code_weights() != weights), None):
            raise StoreError(f"{other.folder}: its codes of sound differ from those of {first.folder}; search it alone")
        return weights


def _best_of_each(lists: Sequence[list[KnownFile]]) -> list[KnownFile]:
    """For each path, the latest content that is indexed."""

    def merit(known: KnownFile) -> tuple[bool, int, float]:
        return known.entry.state is State.INDEXED, known.stamp.modified_ns, known.entry.seconds

    best = {known.entry.file: known for known in sorted((known for files in lists for known in files), key=merit)}
    return sorted(best.values(), key=lambda known: str(known.entry.file))
