"""What HTML's tags mean for reading a page as text."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
PREFORMATTED = _names("pre listing xmp plaintext")
VOID = _names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
RAW_TEXT = _names("iframe noembed noframes plaintext script style textarea title xmp")

#: Tags that end the block before them and start a new one.
BLOCK = (
    HEADINGS
    | PREFORMATTED
    | _names(
        "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption "
        "figure footer form frameset header hgroup hr html legend li main marquee menu nav ol p search section "
        "select summary table tbody td textarea tfoot th thead tr ul"
    )
)
#: Inline tags that only mark text up.
PHRASES = _names("a b cite em font i label small span strong time")
#: Inline tags that are drawn as a box, and so part the words around them.
BOXED = _names("button img input meter progress text")
#: Tags whose text is not drawn as part of the page. Ruby notes are here because they would break up their words.
UNRENDERED = _names("annotation annotation-xml audio canvas datalist defs desc head metadata rp rt video")
#: Tags whose content is not part of the tree at all.
OPAQUE = _names("iframe noembed noframes script style template title")
#: Inline tags whose neighbours may touch without being separate words.
CODE = _names("code kbd math samp tt var")

#: The kind of block that a tag gives to the text inside it.
KINDS = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(PREFORMATTED, "code"),
    **dict.fromkeys(("li", "dt", "dd"), "item"),
    **dict.fromkeys(("td", "th"), "cell"),
    **dict.fromkeys(("caption", "figcaption"), "caption"),
    "blockquote": "quote",
}
