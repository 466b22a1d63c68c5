"""Bytes to UTF-8."""

import codecs

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.worker.arrays import first_high_byte
from tablehit.worker.reading.formats.sheet import Spreadsheet

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_USUAL = (*_UNICODE, "gb18030", "cp950", "cp932", "cp949", "cp1250", "cp1251", "cp1252")
_EVIDENCE = 1 << 20
_LEAD = 1024
_SURE = 0.5
_FEW_CHARACTERS = 20


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, Spreadsheet]:
    """Return the text as UTF-8, and a spreadsheet with no sheets yet that records its encoding."""
    confidence = 1.0
    if encoding is None:
        import chardet

        start = max(first_high_byte(data), 0) // _LEAD * _LEAD  # the ASCII before it tells nothing
        evidence = data[start : start + _EVIDENCE + _LEAD]
        guess = chardet.detect(evidence, max_bytes=_EVIDENCE, compat_names=False, include_encodings=_USUAL)
        encoding, confidence = guess["encoding"], guess["confidence"]
        if encoding is None:
            raise TablehitError(
                "file_unreadable", "it is neither text nor a workbook. Save it as CSV, or set encoding."
            )
    try:
        name = codecs.lookup(encoding).name
        text = data if name in ("ascii", "utf-8") else data.decode(name).encode()
    except LookupError as error:
        raise TablehitError("invalid_argument", f'"{encoding}" is not a known encoding. Try utf-8 or gbk.') from error
    except UnicodeError as error:
        raise undecodable(encoding) from error
    # Much text in a multi-byte encoding cannot be valid by chance, whatever the confidence.
    doubtful = name.startswith("cp12") or len(text) - len(data) < _FEW_CHARACTERS
    assumed = Note(
        f"The text was assumed to be in {name}; if names look garbled, set encoding.",
        severity="caveat" if doubtful else "detail",
        code="assumed_encoding",
    )
    return text.removeprefix(codecs.BOM_UTF8), Spreadsheet(
        [], [assumed] if confidence < _SURE else [], {"encoding": name}
    )


def undecodable(encoding: str) -> TablehitError:
    """Return the error for bytes that are not valid in an encoding."""
    return TablehitError("file_unreadable", f"its text is not valid {encoding}. Set encoding, or save it as UTF-8.")
