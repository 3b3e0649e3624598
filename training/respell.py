"""Spells a word by ear, as someone might who has only heard it."""

import re

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.phones import to_ipa
from earmark.query.pronunciation import pronounce_text

TRIES = 4
SPELLINGS = {
    sound: letters.split(",")
    for sound, letters in re.findall(
        r"(\S+):(\S+)",
        "tʃ:ch dʒ:j,j,g aɪ:y,i,ai eɪ:ay,ai,a oʊ:o,oh,oa aʊ:ow,ou ɔɪ:oy,oi ju:u,yoo,ew ks:x,ks kw:qu,kw ŋk:nk ŋɡ:ng "
        "ɚɹ:er,ar ɜɹ:ur,er i:ee,ea,ie,i ɪ:i,i,y,e ɛ:e æ:a ɑ:o,ah,a ɔ:aw,au,o ʊ:u,oo u:oo,u,ou ʌ:u ə:a,u,e,o,i "
        "ɜ:ur,er,ir ɚ:er,ar,or,ur k:k,k,c f:f,f,ph ɾ:t,d,tt ʔ:t ɹ:r,r,rr l:l,l,ll n:n,n,nn s:s,s,ss z:z,s ŋ:ng "
        "θ:th ð:th ʃ:sh ʒ:zh,s j:y ɡ:g x:kh",
    )
}
SOUND = re.compile("|".join(SPELLINGS) + "|[a-z]")


def respell(word: str, random: np.random.Generator) -> str:
    """Of a few random spellings of its sounds, the one that reads back most like it."""
    said = to_ipa(pronounce_text(word))
    tries = [
        "".join(random.choice(SPELLINGS.get(sound, [sound])) for sound in SOUND.findall(said)) for _ in range(TRIES)
    ]
    return min(tries, key=lambda spelled: Levenshtein.distance(to_ipa(pronounce_text(spelled)), said))
