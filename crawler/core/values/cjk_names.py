"""Reads the names in a Chinese, Japanese or Korean byline. With no capitals, only the word for a role marks them."""

import re
from itertools import takewhile

from crawler.core.lexicon import any_of, terms
from crawler.core.lexicon.unspaced import HAN, HANGUL, KANA

_LETTER = f"[{HAN}々{KANA}ー{HANGUL}]"
_ROLE, _HELPER = any_of(terms("bylines", "roles")), any_of(terms("bylines", "helpers"))
# A paper's name may run into a long role, as in 新华社记者. A role of one letter is the end of many other words.
_OWN_ROLE = rf"(?:(?<!{_LETTER})|(?={_LETTER}[・者员員]|ライター))(?<!摄影)(?<!攝影)(?<!사진 ){_ROLE}"
# A name may run into a long role too, if something plainly ends it.
_RUN_IN = rf"(?<=者)(?=[{HAN}、]{{2,12}}?(?:[/／）)】\s]|{_HELPER}))"
_BEFORE = re.compile(rf"{_OWN_ROLE}(?:\s*[:：/／=＝|｜丨]\s*|\s+|{_RUN_IN})")
_KOREAN = rf"[{HANGUL}]{{2,4}}(?:[·,] ?[{HANGUL}]{{2,4}})*"
_AFTER = re.compile(
    rf"(?<!{_LETTER})({_KOREAN}|[{HAN}]{{2,4}}(?=[ /／])|[{HAN}]{{3,5}}(?=記者))"
    rf"[ /／]?{_ROLE}(?!{_LETTER}|\s*[:：/／=＝])"
)
# The names end where another field starts, or with any sign that is not between two names.
_END = re.compile(rf"\s\S{{1,6}}\s?[:：/／=＝](?!\s?\S*{_HELPER}$)|{_HELPER}|\s{_ROLE}|[^\w\s、，,・·ー々]|\d")
_BETWEEN = re.compile(r"\s*[、，,]\s*")
_NAME = re.compile(
    rf"[{HAN}々]{{2,4}}|[{HANGUL}]{{2,4}}|[{HAN}]{{1,5}}(?:·[{HAN}]{{1,5}})+|[A-Z][a-z]+(?: [A-Z][a-z]+)*"
)
_JAPANESE_NAME = re.compile(rf"[{HAN}々]{{1,3}}\s?[{HAN}々{KANA}]{{1,4}}|[ァ-ヺー・]{{2,16}}|[A-Z][a-z]+ [A-Z][a-z]+")


def cjk_names(line: str, is_japanese: bool) -> list[str]:
    """A space parts two Chinese or Korean names, but the two halves of a Japanese one."""
    if "。" in line:
        return []
    for role in _BEFORE.finditer(line):
        listed = _END.split(line[role.end() :], maxsplit=1)[0].strip()
        names = _BETWEEN.split(listed) if is_japanese or listed.isascii() else re.split(r"[\s、，,]+", listed)
        if names := list(takewhile((_JAPANESE_NAME if is_japanese else _NAME).fullmatch, names)):
            return names
    signed = _AFTER.search(line)
    return re.split(r"[·,] ?", signed[1]) if signed and not re.search(_HELPER, signed[1]) else []
