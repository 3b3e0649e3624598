"""Typed search by sound: names spelled by ear, languages that no head was trained on, and which unit to match on."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

import earmark
from benchmarks.accuracy import indexed, references
from benchmarks.harness import average_precision, print_table, score
from earmark.matching.overlap import unrivalled
from earmark.matching.phone_path import find_similar
from earmark.phones import BLANK, BOUNDARY, PHONES, SLOTS_PER_FRAME, Phones, distances, sub_phonetic, to_ipa
from earmark.query.pronunciation import pronounce_text
from earmark.records import FRAME_SECONDS
from earmark.search.shelf import open_shelves
from earmark.store.catalogue import Catalogue
from training import corpus, splits
from training.held_out import held_out_index
from training.reference import Reference

TERMS = 150
FEWEST_LETTERS = 5


def respelled() -> list[object]:
    rows = [row.split("\t") for row in (references("books") / "terms.tsv").read_text().splitlines()]
    by_ear = Path(__file__).with_name("respelled.txt").read_text().splitlines()[1:]
    names = [term for term, kind in rows if kind == "name"]
    lines = [
        json.dumps(asdict(hit) | {"query": name, "file": hit.file.name})
        for name, hits in zip(names, earmark.Archive(indexed("books")).search(by_ear), strict=False)
        for hit in hits
    ]
    report = score(references("books"), "\n".join(lines))["name"]
    return [len(by_ear), report["recall"] * len(names) / len(by_ear), report["precision"]]


def as_units(phones: Phones, *, segments: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each unit as the pair of phones that it leaves and enters, in one number; and the place of its phone."""
    places = np.flatnonzero(phones != BOUNDARY)
    if not segments:
        return phones[places] * np.int64(BLANK + 1) + phones[places], places
    inner = [row for row in sub_phonetic(to_ipa(phones[places])) if "#" not in row[:2]]
    units = [PHONES.index(a) * (BLANK + 1) + PHONES.index(a if b == "cl" else b) for a, b, _ in inner]
    return np.array(units), places[[place for *_, place in inner]]


def unit_precision(language: str, reference: Reference, terms: list[str], *, segments: bool) -> float:
    """By weighted edit distance on the likeliest phones alone. Two segments are as far apart as their halves."""
    file = f"{language}.opus"
    (shelf,) = open_shelves(Catalogue(held_out_index()).snapshot(lambda known: known.entry.file.name == file).segments)
    text, places = as_units(shelf.phones.phones, segments=segments)
    shifts = np.array([extent.start_frame - extent.first for extent in shelf.segment.extents])
    seconds = (shelf.phones.slots / SLOTS_PER_FRAME + shifts[shelf.phones.runs])[places] * FRAME_SECONDS
    table = (distances()[:, None, :, None] + distances()[None, :, None, :]).reshape((BLANK + 1) ** 2, -1) / 2
    precisions = []
    for term in terms:
        pattern, _ = as_units(pronounce_text(term, language), segments=segments)
        found = find_similar(text, table[pattern], table[pattern, -1], table[-1], table[pattern, -1].sum())
        found = found[unrivalled(found[:, [0, 0, 1]], -found[:, 2])]
        found = found[found[:, 2].argsort(kind="stable")[:200]]
        hits = [(file, middle) for middle in seconds[found[:, :2]].mean(axis=1)]
        right = reference.judge(term, hits, -found[:, 2]) == 1
        precisions.append(average_precision(right, reference.places[term].total()))
    return float(np.mean(precisions))


def in_language(language: str) -> list[object]:
    """Each term is searched for in that language's recording."""
    reference = Reference([clip for clip in corpus.clips("train-languages") if clip.label == language])
    words = [term for term in reference.places if len(term) >= FEWEST_LETTERS and all(map(str.islower, term))]
    terms = np.random.default_rng(0).choice(words, TERMS, replace=False).tolist()
    recording, rows = references("train-languages") / "audio" / f"{language}.opus", []
    for term, hits in zip(
        terms, earmark.Archive(held_out_index()).search(terms, recording, language=language), strict=True
    ):
        hits.sort(key=lambda hit: -hit.score)
        places = [(hit.file.name, (hit.start + hit.end) / 2) for hit in hits]
        right = reference.judge(term, places, np.array([hit.score for hit in hits])) == 1
        accepted, total = np.array([hit.accepted for hit in hits], bool), reference.places[term].total()
        rows.append((average_precision(right, total), (right & accepted).sum(), accepted.sum(), total))
    precisions, found, accepted, totals = np.array(rows).T
    units = [unit_precision(language, reference, terms, segments=segments) for segments in (False, True)]
    return [language, precisions.mean(), found.sum() / accepted.sum(), (found / totals).mean(), *units]


def main() -> None:
    print_table(["names respelled by ear", "share found", "precision"], [respelled()])
    header = ["`--language`", "mean average precision", "accepted: precision", "accepted: recall"]
    print_table([*header, "edit distance on phones", "on segments"], map(in_language, splits.HELD_OUT))


if __name__ == "__main__":
    main()
