"""The user's file: what format it is in, whatever it is called."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import chardet

from regbench.data.limits import require_memory
from regbench.data.tables.delimited import read_delimited
from regbench.data.tables.frames import read_typed, typed_format
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.table import Table
from regbench.data.tables.workbook import read_workbook
from regbench.errors import InputError, nearest_hint

_ZIP = b"PK\x03\x04"


def _only_member(raw: IO[bytes]) -> IO[bytes]:
    """The one file in a zip archive. An archive of several may be a workbook."""
    with suppress(zipfile.BadZipFile, RuntimeError):  # the latter for a password
        archive = zipfile.ZipFile(raw)
        files = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if len(files) == 1:
            return archive.open(files[0])
    raw.seek(0)
    return raw


_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    _ZIP: _only_member,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOK = (_ZIP, b"\xd0\xcf\x11\xe0")
_SVMLIGHT = re.compile(rb"^[^#\s]+([ \t]+qid:\d+)?[ \t]+\d+:[-+.\d]", re.MULTILINE)
_SVMLIGHT_START = re.compile(rb"(\s*#.*\n)*\s*[-+.\d][-+.,\deE]*\s")

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"]
# A table's few words are too little to choose among more code pages by.
_CODE_PAGES = ["cp1252", "cp1251", "cp932", "gb18030"]


class Source:
    def __init__(self, path: str, key: str = "dataset.path") -> None:
        self.path, self._key = Path(path).expanduser(), key
        with self.open() as stream:
            self._start = stream.read(1 << 16)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked. Each call starts from the beginning."""
        try:
            self._require_file()
            with self.path.open("rb") as raw:
                start = raw.peek(8)
                unpack = next(
                    (f for magic, f in _UNPACKERS.items() if start.startswith(magic)), None
                )
                yield unpack(raw) if unpack else raw
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.path}: {cause}.") from None

    def _require_file(self) -> None:
        if self.path.is_file():
            return
        if self.path.exists():
            raise InputError(f"{self.path} is not a file. Give {self._key} the table itself.")
        beside = sorted(file.name for file in self.path.parent.glob("*.*"))
        hint = nearest_hint(self.path.name, beside) if beside else f"Check {self._key}."
        raise InputError(f"There is no file {self.path}. {hint}")

    def digest(self) -> str:
        with self.path.open("rb") as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    @property
    def is_svmlight(self) -> bool:
        return bool(_SVMLIGHT_START.match(self._start) and _SVMLIGHT.search(self._start))

    @property
    def is_workbook(self) -> bool:
        return self._start.startswith(_WORKBOOK)

    def table(self, wanted: Sequence[str], options: ReadOptions) -> Table:
        """The cells under the header, which is the row that holds the wanted names."""
        if options.sheet is not None and not self.is_workbook:
            raise InputError(f"{self.path.name} is no workbook. Leave dataset.sheet out.")
        with self.open() as stream:
            require_memory(2 * stream.seek(0, io.SEEK_END), self.path.name, TOO_LARGE)
            stream.seek(0)
            if self.is_workbook:
                table = read_workbook(stream, wanted, options)
            elif name := typed_format(self._start):
                table = read_typed(stream, name)
            else:
                table = self._text_table(stream, wanted, options)
        if not len(table.lines):
            raise InputError(f"{self.path.name} has no rows of data under its header.")
        return table

    def _text_table(self, stream: IO[bytes], wanted: Sequence[str], options: ReadOptions) -> Table:
        codec = options.encoding or _encoding(stream.read())
        stream.seek(0)
        try:
            with io.TextIOWrapper(stream, codec) as text:
                table = read_delimited(text, wanted, options.header)
        except UnicodeError:
            raise InputError(
                f"{self.path.name} is not {codec} text. Give its own encoding as dataset.encoding, "
                "or save it as a CSV file in UTF-8."
            ) from None
        if codec in _CODE_PAGES and not options.encoding:
            table.guessed_code_page = codec
            table.notes.append(f"Read as {codec}. If names look wrong, set dataset.encoding.")
        return table


def _encoding(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_UNICODE + _CODE_PAGES,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"
