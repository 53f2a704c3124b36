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

from regbench.data.limits import available_memory, require_memory
from regbench.data.tables.delimited import read_delimited
from regbench.data.tables.frames import read_parquet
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
_PARQUET = b"PAR1"
_SVMLIGHT = re.compile(rb"^[^#\s]+([ \t]+qid:\d+)?[ \t]+\d+:[-+.\d]", re.MULTILINE)
_SVMLIGHT_START = re.compile(rb"(\s*#.*\n)*\s*[-+.\d][-+.,\deE]*\s")

_UNICODE = ["utf_8", "utf_32", "utf_16"]
_CODE_PAGES = ["cp1250", "cp1251", "cp1253", "cp1254", "cp932", "cp949", "cp950", "gb18030"]
_ANY_TEXT = 100  # of mess: the library takes tables of numbers and signs for garbled prose
_COPIES_OF_TEXT = 3  # held at once, while the encoding is worked out


class Source:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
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
            raise InputError(f"{self.path} is not a file. Give dataset.path the table itself.")
        beside = sorted(file.name for file in self.path.parent.glob("*.*"))
        hint = nearest_hint(self.path.name, beside) if beside else "Check dataset.path."
        raise InputError(f"There is no file {self.path}. {hint}")

    def digest(self) -> str:
        with self.path.open("rb") as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    @property
    def is_svmlight(self) -> bool:
        return bool(_SVMLIGHT_START.match(self._start) and _SVMLIGHT.search(self._start))

    def table(self, wanted: Sequence[str], options: ReadOptions) -> Table:
        """The cells under the header, which is the row that holds the wanted names."""
        is_workbook = self._start.startswith(_WORKBOOK)
        if options.sheet is not None and not is_workbook:
            raise InputError(f"{self.path.name} is no workbook. Leave dataset.sheet out.")
        with self.open() as stream:
            if is_workbook:
                table = read_workbook(stream, wanted, options.sheet)
            elif self._start.startswith(_PARQUET):
                table = read_parquet(stream)
            else:
                table = self._text_table(stream, wanted, options.encoding)
        if not len(table.lines):
            raise InputError(f"{self.path.name} has no rows of data under its header.")
        return table

    def _text_table(self, stream: IO[bytes], wanted: Sequence[str], encoding: str | None) -> Table:
        require_memory(_COPIES_OF_TEXT * self.path.stat().st_size, self.path.name, TOO_LARGE)
        codec = encoding or self._encoding(wanted)
        try:
            with io.TextIOWrapper(stream, codec) as text:
                table = read_delimited(text, wanted)
        except UnicodeError:
            raise InputError(
                f"{self.path.name} is not {codec} text. Set dataset.encoding, or save it as UTF-8."
            ) from None
        if not (encoding or codec.startswith("utf")):
            table.guessed_code_page = codec
            table.notes.append(f"Read as {codec}. If names look wrong, set dataset.encoding.")
        return table

    def _encoding(self, wanted: Sequence[str]) -> str:
        from charset_normalizer import from_bytes

        with self.open() as stream:
            content = stream.read(room := available_memory() // _COPIES_OF_TEXT)
        if len(content) == room:
            raise InputError(f"Unpacked, {self.path.name} is too large for memory. {TOO_LARGE}")
        # A table's few words are too little to choose among all code pages by, so the others
        # are candidates only when the wanted names need them.
        names = "".join(wanted)
        is_western = len(names.encode("cp1252", "ignore")) == len(names)
        candidates = [*_UNICODE, *(["cp1252"] if is_western else _CODE_PAGES)]
        matches = from_bytes(content, cp_isolation=candidates, threshold=_ANY_TEXT)
        # The library ranks some short UTF-8 as Chinese, though bytes are never Unicode by chance.
        best = min(matches, key=lambda match: match.encoding not in _UNICODE, default=None)
        return best.encoding if best else "utf_8"
