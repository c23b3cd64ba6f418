"""Python sources as a zip file."""

from __future__ import annotations

import io
import os
from contextlib import suppress


def zipped(files: dict[str, bytes]) -> bytes:
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_compiled(sources: dict[str, bytes], target: str) -> None:
    """With this Python's bytecode added, since none is cached for a zip file. Others use the sources."""
    import marshal
    from importlib.util import MAGIC_NUMBER

    files = dict(sources)
    unchecked = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # a header of PEP 552
    for name, source in sources.items():
        with suppress(SyntaxError):  # a module that only the user's machine imports
            files[f"{name}c"] = unchecked + marshal.dumps(compile(source, name, "exec", dont_inherit=True))
    draft = f"{target}.{os.getpid()}"
    with open(draft, "wb") as file:
        file.write(zipped(files))
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, target)
