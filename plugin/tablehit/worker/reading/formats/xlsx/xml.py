"""The two large parts of a workbook, its sheets and its strings, cut up with Arrow's string kernels.

This is safe because XML has no raw `<` in text, once its comments, instructions and CDATA sections are gone.
"""

import codecs
import html
import re
from collections.abc import Callable, Iterator
from functools import reduce
from typing import IO
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from tablehit.worker.arrays import rewrite, text_bytes
from tablehit.worker.reading.formats.cell_text import joined_runs
from tablehit.worker.reading.formats.errors import damaged

YES = ("1", "true")

_CHUNK_BYTES = 2 << 20
_TAIL_BYTES = 4096
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""")
_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?<\?xml[^>]*\?>")
_PREFIX = re.compile(rb"""xmlns:([\w.-]+)\s*=\s*["'][^"']*spreadsheetml/(?:2006/)?main["']""")
_ROOT_END = re.compile(rb"</(?:\w*[sS]heet|sst)\s*>|<(?:\w*[sS]heet|sst)\b[^<>]*/>")
_NOT_ELEMENTS = re.compile(rb"<(?:!\[CDATA\[(.*?)\]\]>|!--.*?-->|!DOCTYPE[^\[>]*>|\?.*?\?>|([!?].*))", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_RUN = re.compile(r"(?s)<rPh.*?</rPh\s*>|(<rPr.*?</rPr\s*>)?\s*<t(?:\s[^>]*)?(?<!/)>([^<]*)")


def xml_chunks(archive: ZipFile, path: str, element: bytes) -> Iterator[bytes]:
    """Yield a member's XML in chunks that end where an `element` does: in UTF-8, with only elements and no prefixes."""
    with archive.open(path) as member:
        read = _utf8_reader(member)
        more = read(_CHUNK_BYTES)
        if not more and element == b"row":
            raise damaged()
        more = _DECLARATION.sub(b" ", more, count=1)  # so that a plain part has nothing left to look for
        prefixes = set(_PREFIX.findall(more[:_TAIL_BYTES]))
        xml = unclosed = b""
        while more:
            latest, unclosed = _only_elements(unclosed + more)
            xml += latest
            for prefix in prefixes:
                xml = xml.replace(b"<%s:" % prefix, b"<").replace(b"</%s:" % prefix, b"</")
            more = read(max(_CHUNK_BYTES, (len(xml) + len(unclosed)) // 2))
            done, found, xml = xml.rpartition(b"</%s>" % element) if more else (xml, b"", b"")
            if not more and not _ROOT_END.search(done.rstrip(b"\0 \t\r\n")[-_TAIL_BYTES:]):
                raise damaged()  # its writer stopped part of the way, and the rows that are there are not all
            yield done + found


def _utf8_reader(member: IO[bytes]) -> Callable[[int], bytes]:
    """Return a function that reads on in a member, as UTF-8 whatever encoding it declares."""
    start = member.peek(200)[:200]  # type: ignore[attr-defined]
    declared = _ENCODING.match(start)
    encoding = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(start[:2])
    if encoding is None and (not declared or declared[1].lower().startswith(b"utf")):
        return member.read
    decoder = codecs.getincrementaldecoder(encoding or declared[1].decode())()  # type: ignore[index]
    return lambda size: decoder.decode(member.read(size)).encode()


def _only_elements(xml: bytes) -> tuple[bytes, bytes]:
    """Drop comments and instructions, and escape CDATA. What opens one of them and does not close it comes second."""
    parts, done, data = [], 0, stringzilla.Str(xml)
    if "<!" in data or "<?" in data:
        for found in _NOT_ELEMENTS.finditer(xml):
            parts.append(xml[done : found.start()])
            if found[2]:
                return b"".join(parts), found[0]
            parts.append((found[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;"))
            done = found.end()
    cut = xml.endswith(b"<")
    return b"".join([*parts, xml[done : len(xml) - cut]]), b"<" * cut


def attributes_of(tag: str) -> dict[str, str]:
    """Return the attributes in the text of a tag."""
    return {name: value for name, _, value in _ATTRIBUTE.findall(tag)}


def split_at(xml: bytes, opening: str) -> pa.Array:
    """Return what follows each occurrence of `opening`, up to the next."""
    return pc.split_pattern(pa.array([xml], pa.binary()).cast(pa.string()), opening).flatten()[1:]


def rich_text(xml: pa.Array) -> pa.Array:
    """Return the text of `<t>` elements, joined, without phonetic guides, and with superscripts told apart."""
    text = pc.extract_regex(xml, r"^(?:<is>)?<t(?: [^>]*)?>(?P<text>[^<]*)</t></").flatten()[0]
    if text.null_count:
        runs = pc.replace_substring_regex(xml, r"(?s)<rPh.*?</rPh\s*>|<t(?:\s[^>]*)?/>", "")
        runs = pc.replace_substring_regex(runs, r"(?s)<t(?:\s[^>]*)?>([^<]*)|<[^>]*>|[^<]+", r"\1")
        has_raised = pc.match_substring(xml, "superscript")
        text = pc.if_else(has_raised, rewrite(xml, has_raised, _with_raised_runs), pc.coalesce(text, runs))
    return unescaped(text)


def _with_raised_runs(xml: str) -> str:
    return html.escape(
        joined_runs([(html.unescape(text), "superscript" in font) for font, text in _RUN.findall(xml) if text])
    )


def unescaped(texts: pa.Array) -> pa.Array:
    """Apply `unescape` to the texts that need it."""
    data = text_bytes(texts)
    marks = [pc.match_substring(texts, mark) for mark in ("&", "_x", "\r") if mark in data]
    return rewrite(texts, reduce(pc.or_, marks), unescape) if marks else texts


def unescape(text: str) -> str:
    """Replace XML's line ends and entities, and the format's own escapes of UTF-16 units, with their characters.

    >>> unescape("_x5317__x4EAC_ &amp; _x005F_x000D_")
    '北京 & _x000D_'
    """

    def decode(units: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", units[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(decode, html.unescape(text.replace("\r\n", "\n")))
