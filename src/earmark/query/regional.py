"""British and American spellings of one word. The model writes either, whoever is speaking."""

import re

from earmark.query.lexicon import zipf

# What comes before, the British letters, the American ones, and what follows.
_HABITS = (
    ("[aeiou].*[bdgilmnptv](?<!^am)|col|od", "our", "or", "(?!a$)"),
    ("(cen|thea|me|li|lus|spec|scep)t|fib|calib|sab|somb|meag", "re", "er", "s?$|piece"),
    ("cent", "red", "ered", "$"),
    ("..[^aeiou][iy]", "s", "z", "e|ing|ation|abl"),
    ("(def|off|pret|lic)en|practi", "c", "s", "e|ing"),
    ("[aeiou].*e|[aeiou].*[^aeiou]a|dia|counci|penci", "ll", "l", "e[dr]|ing|ous|or"),
    ("(ful|ins|dis)[ft]i|enro|insta", "l", "ll", "s?$|ment"),
    ("ski|wi", "l", "ll", "ful"),
    ("^(an|h|p|f|)|leuk|gyn|arch|medi|op", "ae", "e", "m(ia|ic|[ao]...)|di[ac]|sthe|olog|colog|val$|ces$"),
    ("^f|^|rrh", "oe", "e", "tus|tal$|sophag|strogen|dema$|a$"),
    ("man", "oeuvre", "euver", "s?$"),
    ("jewel", "lery", "ry", ""),
    ("[ao]l", "ogue", "og", "s?$"),
    ("(pro|kilo|milli|^)gra", "mme", "m", "s?$"),
    ("dg", "e", "", "ment"),
    ("^ag", "e", "", "ing"),
    ("^gr", "e", "a", "y"),
    ("pl", "ough", "ow", ""),
    ("^s?m", "ou", "o", "ld"),
    ("^s", "c", "k", "eptic"),
    ("sul", "ph", "f", ""),
    ("^co", "s", "z", "y|ie"),
    ("^p", "y", "a", "jama"),
)


def other_spellings(word: str) -> list[str]:
    """A change counts only if it gives a known word."""
    changed = {
        re.sub(f"(?P<before>{before}){old}(?={after})", rf"\g<before>{new}", word)
        for before, british, american, after in _HABITS
        for old, new in ((british, american), (american, british))
        if old in word
    }
    others = sorted(changed - {word})
    return [other for other, frequency in zip(others, zipf(others), strict=True) if frequency]
