"""Opens workbooks that are encrypted with Excel's default password, as those are that are only write-protected."""

import io

import msoffcrypto

from tablehit.worker.reading.formats.errors import encrypted

_DEFAULT_PASSWORD = "VelvetSweatshop"  # published in the format's specification; Excel tries it before it asks


def decrypt(data: bytes) -> bytes:
    """Return the workbook in the clear, or raise `file_encrypted` if it needs a password of its own."""
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(data))
        file.load_key(password=_DEFAULT_PASSWORD)
        file.decrypt(clear := io.BytesIO())
    except MemoryError:
        raise
    except Exception as error:  # a wrong password fails in a different way for each kind of encryption
        raise encrypted() from error
    return clear.getvalue()
