"""Pronounces words in IPA, through the C library of eSpeak NG."""

import ctypes
import os
import tempfile
import threading
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import count, takewhile

import espeakng_loader

from earmark.errors import QueryError

ENGLISH = "en-us"
# From speak_lib.h.
_SYNCHRONOUS, _DONT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2
# eSpeak cuts off the path of its data at 160 bytes, and then crashes.
_LONGEST_PATH = 140
# eSpeak keeps its state in globals, and two threads in it get wrong phones without any error.
_LOCK = threading.Lock()


class _Voice(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("languages", ctypes.c_void_p), ("identifier", ctypes.c_char_p))


class _Espeak:
    def __init__(self) -> None:
        self._library = library = ctypes.CDLL(espeakng_loader.get_library_path())
        library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
        data = os.fsencode(espeakng_loader.get_data_path())
        if len(data) > _LONGEST_PATH:
            self._shortcut = tempfile.TemporaryDirectory()
            os.symlink(data, data := os.fsencode(os.path.join(self._shortcut.name, "data")))
        library.espeak_Initialize(_SYNCHRONOUS, 0, data, _DONT_EXIT)
        self._voice = b""

    @cached_property
    def voices(self) -> dict[str, bytes]:
        """The preferred voice for each language code. A voice lists (priority byte, code) until a zero byte."""
        ranked = []
        listed = self._library.espeak_ListVoices(None)
        for voice in takewhile(bool, (listed[number] for number in count())):
            address = voice.contents.languages
            while entry := ctypes.string_at(address):
                ranked.append((entry[0], entry[1:].decode().lower(), voice.contents.identifier))
                address += len(entry) + 1
        return {code: identifier for _, code, identifier in sorted(ranked, reverse=True)}

    def pronounce(self, text: str, voice: bytes) -> str:
        if voice != self._voice:
            self._library.espeak_SetVoiceByName(voice)
            self._voice = voice
        encoded = text.encode()
        position, clauses = ctypes.c_char_p(encoded), []
        while position.value is not None:
            clauses.append(self._library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA) or b"")
        return b" ".join(clauses).decode(errors="ignore")


_espeak = cache(_Espeak)


def pronounce(words: Iterable[str], language: str) -> list[str]:
    """Each word as it is said alone. A region that eSpeak does not know, as in `sv-SE`, is ignored.

    What is read by another language's rules comes between markers, such as (en) and (de).
    """
    code = language.lower().replace("_", "-")
    with _LOCK:
        espeak = _espeak()
        # Listing the voices takes longer than a search, and English needs no list.
        voice = b"gmw/en-US" if code == ENGLISH else espeak.voices.get(code) or espeak.voices.get(code.split("-")[0])
        if not voice:
            known = " ".join(sorted(known for known in espeak.voices if "-" not in known))
            raise QueryError(f"{language!r}: no such language; give one of these codes: {known}")
        return [espeak.pronounce(word, voice) for word in words]
