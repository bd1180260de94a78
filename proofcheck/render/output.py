"""Writing output files."""

import os
from pathlib import Path
from secrets import token_hex

from proofcheck.language.errors import InputError
from proofcheck.language.files import FileName


def save(file: FileName, content: str | bytes) -> None:
    """Write the whole file or, if anything fails or interrupts, leave what was there."""
    path = Path(os.path.realpath(file))
    draft = path.parent / f".{token_hex(8)}.part"
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{os.fspath(file)}: this is not a regular file. Give a file name to write to.")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{os.fspath(file)}: cannot write it: {error.strerror}. Check the folder.") from None
