"""Local files that a command writes. Only one that regbench wrote before is ever replaced."""

from collections.abc import Iterable
from pathlib import Path

from regbench.errors import InputError


def writable(key: str, name: str, opening: str, inputs: Iterable[str] = ()) -> Path:
    """`opening` is how regbench's own files of this kind begin."""
    path, start = Path(name).expanduser(), opening.encode()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{key}={name} must name a file in a folder that exists.")
    if path.resolve() in [Path(one).expanduser().resolve() for one in inputs]:
        raise InputError(f"{name} is the data itself. Give another {key}=FILE.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(start)) not in (start, b""):
                raise InputError(
                    f"{name} exists, and is not from regbench's {key}=. Give another {key}=FILE."
                )
    return path


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from None
