"""Tells text that an English model cannot read. It puts all such text close together, whatever it says."""

import re
import unicodedata
from collections.abc import Callable

# Not a part of a path, an address or an identifier.
_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]+(?![\w/@-]|\.\w)")
_COMMON_ONLY_IN_ENGLISH = re.compile(
    r"\b(?:the|and|of|to|are|were|what|when|where|which|who|why|how|does|did|with|for|from|that|this|it|you|our|my"
    r"|have|not|about)\b",
    re.IGNORECASE,
)
# English prose has about a fifth.
_LEAST_ENGLISH_SHARE = 0.08
# An English vocabulary has most English words whole, and cuts those of other languages into pieces.
_MOST_PIECES_A_WORD = 1.45
# Code, and what is quoted, may be in any language.
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”")
_INSIDE_A_NAME = re.compile(r"\b[A-Z]\w+ (?:de la|van de[nr]|d[eiu]|la|el|y) (?=[A-Z])")
# Words that are also English (die, war, con, pour) are left out.
_COMMON_ELSEWHERE = re.compile(
    r"der|das|dem|den|ist|sind|wird|werden|wurde|und|nicht|ein|eine[mnrs]?|mit|auf|für|zu[mr]?|im|bei|nach|ich|wir"
    r"|jetzt|wie|wer|aus|beim|vom|kein|keine|oder|auch|nur|noch"  # German
    r"|de|la|ya|el|los|las|es|está|una?|en|que|por|para|se|su|y|ahora|tiene|usa|usamos"  # Spanish
    r"|les?|est|sont|une|et|du|des|dans|sur|avec|pas|nous|je|au|à"  # French
    r"|il|è|di|che|della|nel|sono|gli|alle|não|uma?|em|é|na|ao|foi"  # Italian and Portuguese
    r"|het|een|niet|op|voor|zijn|wordt|naar|och|är|på|att|og|er|ikke|til"  # Dutch and Scandinavian
    r"|jest|nie|się|ve|bir|için|yang|dan|dengan|untuk|tidak"  # Polish, Turkish and Indonesian
)


def looks_english(text: str) -> bool:
    """False also for keywords and terse facts."""
    is_latin = 2 * _other_letters(text) <= sum(map(str.isalpha, text))
    return is_latin and len(_COMMON_ONLY_IN_ENGLISH.findall(text)) > _LEAST_ENGLISH_SHARE * len(text.split())


def is_plainly_foreign(text: str) -> bool:
    """For a query that does not look English, which may only be terse. It misses one in English letters alone."""
    return any(character.isalpha() and not character.isascii() for character in text)


def is_foreign(text: str, count_pieces: Callable[[str], int]) -> bool:
    """For a sample of a scope. Names and jargon are cut into pieces too, so its words must also look foreign."""
    if looks_english(text):
        return False
    if in_another_script(text):
        return True
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    is_in_pieces = count_pieces(" ".join(words)) > _MOST_PIECES_A_WORD * len(words)
    return is_in_pieces and is_foreign_sentence(text, count_pieces, least_rare_words=10)


def is_foreign_sentence(text: str, count_pieces: Callable[[str], int], least_rare_words: int = 4) -> bool:
    """For a text as short as one sentence. Terse English, jargon, code and names get the benefit of the doubt."""
    prose = unicodedata.normalize("NFC", _QUOTED.sub(" ", text))
    english = len(_COMMON_ONLY_IN_ENGLISH.findall(prose))
    # A few Chinese characters between English names are a Chinese sentence.
    if in_another_script(text) or (not english and _other_letters(prose) >= max(3, len(prose.split()))):
        return True
    every_word = _WORD.findall(_INSIDE_A_NAME.sub("", prose))
    # Capitals mark names, except in a common word at the start.
    words = [word.lower() for word in every_word[:1] if word.istitle() and _COMMON_ELSEWHERE.fullmatch(word.lower())]
    words += filter(str.islower, every_word)
    # The vocabulary has its whole words with a space before them.
    in_pieces = [word for word in words if count_pieces(f" {word}") > 1]
    foreign = sum(bool(_COMMON_ELSEWHERE.fullmatch(word)) or not word.isascii() for word in words)
    if foreign > english:
        return 2 * (foreign + len(in_pieces)) > len(words)
    # A language whose common words are not listed, or a sentence that has none of them.
    return not english and len(set(in_pieces)) >= least_rare_words and 3 * len(in_pieces) > 2 * len(words)


def in_another_script(text: str) -> bool:
    return 3 * _other_letters(text) > sum(map(str.isalpha, text))


def _other_letters(text: str) -> int:
    """Those of another script than Latin."""
    if text.isascii():
        return 0
    return sum(character.isalpha() and "LATIN" not in unicodedata.name(character, "") for character in text)
