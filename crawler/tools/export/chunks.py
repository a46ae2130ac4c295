"""Makes the rows of ``--as chunks``."""

import json
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson

from crawler.core.errors import SitemillError, missing_extra
from crawler.core.render.chunks.anchors import Anchors
from crawler.core.render.chunks.cutting import cut_chunks
from crawler.core.render.chunks.excerpts import ExcerptView, excerpts
from crawler.core.render.chunks.pieces import CHARACTERS, Pieces, Rows, Size
from crawler.core.text.sentences.rules import rules_for
from crawler.store.records.history import Record
from crawler.tools.passages import Passages

Row = dict[str, Any]

_FROM_THE_RECORD = ("warc", "language", "page_type", "fetched_at")
KEYS = ("id", "url", "title", "headings", "text", "markdown", "source", *_FROM_THE_RECORD)
# The smallest embedding models take no more.
_TOKENS = 256


def read_size(limit: int | None, tokenizer_file: Path | None) -> Size:
    """The tokens that a model adds around a text count too."""
    if tokenizer_file is None:
        return Size(limit or CHARACTERS)
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise missing_extra("A size in tokens", "tokens") from None
    path = tokenizer_file / "tokenizer.json" if tokenizer_file.is_dir() else tokenizer_file
    try:
        # Not by read_text, which drops every byte order mark: one may be a token.
        settings = Tokenizer.from_str(json.dumps(json.loads(path.read_bytes())))
        # Many files cut or pad every text to one length.
        settings.truncation = settings.padding = None
        tokenizer = settings.compile()
    except OSError as error:
        raise SitemillError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise SitemillError(f"{path} is not a tokenizer.json: {error}") from None
    size = Size(limit or _TOKENS, lambda text: len(tokenizer.encode(text).ids))
    if size.measure("") >= size.limit:
        raise SitemillError(f"--size {size.limit} leaves no room beside the tokens that {path} adds to every text")
    return size


class Chunker:
    def __init__(self, passages: Passages, size: Size) -> None:
        self._passages, self._size = passages, size

    def chunks(self, record: Record | None) -> Iterator[Row]:
        if not record or not record["text"]:
            return
        passage, url, title = self._passages.read(record)[0], record.get("url") or "", record.get("title")
        view, anchors, seen = passage.view(ExcerptView), Anchors(passage.document), Counter[bytes]()
        rows, headline = Rows(view.tables), passage.headline
        pieces = Pieces(passage, rows, rules_for(record.get("language")), self._size)
        chunks = list(cut_chunks(passage.text, pieces, self._size))
        top = [headline] if headline and headline.kind == "heading" else []
        copied = {key: record.get(key) for key in _FROM_THE_RECORD}
        for chunk, markdown in zip(chunks, excerpts(passage, view, rows, chunks), strict=True):
            headings, text = chunk.path(title), chunk.text(passage.text)
            seen[name := orjson.dumps([url, headings, text])] += 1
            number = passage.entry_at(chunk.start).get("page")
            fragments = filter(None, map(anchors.fragment, reversed(top + chunk.headings)))
            fragment = f"page={number}" if number else next(fragments, None)
            yield {
                "id": blake2b(b"%s%d" % (name, seen[name]), digest_size=16).hexdigest(),
                # A page of an application may have its address in the fragment.
                "url": f"{url}#{fragment}" if fragment and "#" not in url else url,
                "title": title,
                "headings": headings,
                "text": text,
                "markdown": markdown,
                "source": list(passage.source(chunk.start, chunk.end)),
                **copied,
            }
