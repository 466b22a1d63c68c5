"""The zip archive of a workbook, held to the sizes that its directory states."""

import io
from copy import copy
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from tablehit.options import ReadLimits
from tablehit.worker.reading.formats.errors import damaged, encrypted
from tablehit.worker.reading.formats.sheet import check_unpacked

_STEP = 1 << 20


class Archive(ZipFile):
    """A zip file that refuses to unpack to more than the limits allow."""

    def __init__(self, data: bytes, limits: ReadLimits) -> None:
        super().__init__(io.BytesIO(data))
        members = self.infolist()
        check_unpacked(sum(member.file_size for member in members), limits)
        if any(member.flag_bits & 1 for member in members):
            raise encrypted()
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise damaged()  # no workbook format allows the others, and zipfile unpacks them without a bound
        self.by_path = {name.replace("\\", "/").lower(): name for name in self.namelist()}
        """Each member's name under its path in lower case. Writers are careless about case and slashes."""

    def open(self, name: str | ZipInfo, *arguments: Any, **keywords: Any) -> IO[bytes]:
        """Open a member. One that is longer than stated fails its checksum, where zipfile would give just its start."""
        member = copy(self._member(name))
        member.file_size += 1
        return super().open(member, *arguments, **keywords)

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        """Return a member's bytes. zipfile's own `read` would unpack a gigabyte before it looked at the stated size."""
        with self.open(name) as stream:
            return stream.read(self._member(name).file_size + 1)

    def verify(self) -> None:
        """Check that no member is longer than stated, before the archive goes to a library that ignores the sizes."""
        for member in self.infolist():
            with self.open(member) as stream:
                if sum(map(len, iter(lambda: stream.read(_STEP), b""))) > member.file_size:
                    raise damaged()

    def _member(self, name: str | ZipInfo) -> ZipInfo:
        return name if isinstance(name, ZipInfo) else self.getinfo(name)
