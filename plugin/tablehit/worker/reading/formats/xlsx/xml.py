"""The two large parts of a workbook, its sheets and its strings, cut up with Arrow's string kernels.

This is safe because XML never has a raw `<` in text.
"""

import html
import re
from collections.abc import Iterator
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import rewrite
from tablehit.worker.reading.formats.errors import damaged

_CHUNK_BYTES = 2 << 20
_TAIL_BYTES = 4096
_ROOT_PREFIX = re.compile(rb"<(\w+:)(?:worksheet|sst)\b")
_ROOT_END = re.compile(rb"</(?:\w+:)?(?:\w*[sS]heet|sst)\s*>|<(?:\w+:)?(?:\w*[sS]heet|sst)\b[^<>]*/>")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)


def xml_chunks(archive: ZipFile, path: str, element: bytes) -> Iterator[bytes]:
    """Yield a member's XML in chunks that end where an `element` does, with no namespace prefix and no CDATA."""
    with archive.open(path) as member:
        xml = member.read(_CHUNK_BYTES)
        if not xml and element == b"row":
            raise damaged()
        root = _ROOT_PREFIX.search(xml, 0, 1000)
        prefix = root[1] if root else b""
        end = b"</" + prefix + element + b">"
        while xml:
            more = member.read(max(_CHUNK_BYTES, len(xml) // 2))
            done, found, rest = xml.rpartition(end) if more else (xml, b"", b"")
            done, xml = done + found, rest + more
            if not more and not _ROOT_END.search(done.rstrip(b"\0 \t\r\n")[-_TAIL_BYTES:]):
                raise damaged()  # its writer stopped part of the way, and the rows that are there are not all
            if prefix:
                done = done.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            yield _CDATA.sub(lambda m: html.escape(m[1].decode()).encode(), done) if b"!" in done else done


def split_at(xml: bytes, opening: str) -> pa.Array:
    """Return what follows each occurrence of `opening`, up to the next."""
    return pc.split_pattern(pa.array([xml], pa.binary()).cast(pa.string()), opening).flatten()[1:]


def rich_text(xml: pa.Array) -> pa.Array:
    """Return the text of `<t>` elements, joined, without phonetic guides."""
    text = pc.extract_regex(xml, r"^(?:<is>)?<t(?: [^>]*)?>(?P<text>[^<]*)</t></").flatten()[0]
    if text.null_count:
        runs = pc.replace_substring_regex(xml, r"(?s)<rPh.*?</rPh>|<t(?: [^>]*)?/>", "")
        runs = pc.replace_substring_regex(runs, r"(?s)<t(?: [^>]*)?>([^<]*)|<[^>]*>|[^<]+", r"\1")
        text = pc.coalesce(text, runs)
    return unescaped(text)


def unescaped(texts: pa.Array) -> pa.Array:
    """Replace XML's entities and the format's own `_x000D_` escapes with their characters."""
    escaped = pc.or_(pc.match_substring(texts, "&"), pc.match_substring(texts, "_x00"))
    return rewrite(texts, escaped, lambda text: _ESCAPE.sub(lambda m: chr(int(m[1], 16)), html.unescape(text)))
