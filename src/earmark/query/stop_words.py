"""The English words that say nothing of a topic."""

_KINDS = (
    "a an the this that these those each every either neither some any no all both few many much more most other",
    "others such own same another several",
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers",
    "herself it its itself they them their theirs themselves who whom whose which what whatever",
    "anyone anybody anything someone somebody something everyone everybody everything",
    "am is are was were be been being have has had having do does did doing",
    "can cannot could may might must shall should will would ought",
    "about above across after against along among around as at before behind below between by down during for from in",
    "into of off on onto out over since than through till to toward towards under until up upon with within without",
    "and but or nor so yet if because although though unless whether while when where why how then there here",
    "not only very too also just again ever even quite rather now once oh uh um",
    "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shan't shouldn't wasn't",
    "weren't won't wouldn't let's",
)
_WORDS = frozenset(word for kind in _KINDS for word in kind.split())
_ENDINGS = ("s", "d", "m", "ll", "re", "ve")


def is_stop_word(word: str) -> bool:
    """Of a word in lower case."""
    head, _, ending = word.partition("'")
    return word in _WORDS or (ending in _ENDINGS and head in _WORDS)
