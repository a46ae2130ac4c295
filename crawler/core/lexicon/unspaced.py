"""The ranges of the scripts that put no space between words. Each string is the inside of a character class."""

#: Kana, Han and the few small blocks between them, as code points. A trained content model has hashed its tokens
#: by these bounds, so they cannot move.
CJK_CODES = range(0x3040, 0xA000)
CJK = f"{chr(CJK_CODES[0])}-{chr(CJK_CODES[-1])}"
KANA = "\u3041-\u30fa"
HAN = "\u4e00-\u9fff"
HANGUL = "\uac00-\ud7a3"
#: Only the letters of ``CJK``, with the rare and half-width ones that lie outside it.
IDEOGRAPHS = f"\u3040-\u30ff\u3400-\u4dbf{HAN}\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"

THAI_AND_LAO = "\u0e01-\u0eff"
#: Thai, Lao, Myanmar and Khmer.
UNSPACED_LETTERS = f"{THAI_AND_LAO}\u1000-\u109f\u1780-\u17ff"
