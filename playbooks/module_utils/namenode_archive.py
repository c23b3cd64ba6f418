"""The backup file: a .tar.gz of a manifest, and of the NameNode's VERSION, newest image and later edits."""

import gzip
import hashlib
import json
import re
import tarfile
import zlib

from ansible.module_utils import edit_log

FORMAT = 1
MANIFEST = "manifest.json"
IMAGE_NAME = re.compile(r"fsimage_(\d{19})")
_MEMBER = re.compile(r"current/(VERSION|fsimage_\d{19}(\.md5)?|edits_\d{19}-\d{19})")
_CHUNK = 1 << 20


class NewerFormatError(Exception):
    pass


def properties(text):
    """Those of a VERSION file."""
    return dict(line.split("=", 1) for line in text.splitlines() if "=" in line and not line.startswith("#"))


def members(path):
    """Each file's name and stream, the manifest first. A `ValueError` if the archive is not whole."""
    with gzip.open(path) as stream:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for index, member in enumerate(archive):
                if not member.isfile() or not (
                    _MEMBER.fullmatch(member.name) if index else member.name == MANIFEST
                ):
                    raise ValueError(f"it holds {member.name!r}")
                yield member.name.removeprefix("current/"), archive.extractfile(member)
        while stream.read(_CHUNK):  # gzip's checksum of the whole comes last
            pass


def verify(path):
    """The manifest, once every byte has been checked. A `ValueError` says what is wrong."""
    try:
        return _verify(members(path))
    except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError) as error:
        raise ValueError(error) from error
    except (StopIteration, LookupError, TypeError) as error:
        raise ValueError("a part of it is missing") from error


def _verify(files):
    manifest = json.loads(next(files)[1].read())
    if manifest["format"] > FORMAT:
        raise NewerFormatError(manifest["format"])
    found, txid = {}, -1
    for name, file in files:
        if image := IMAGE_NAME.fullmatch(name):
            digest, txid = hashlib.md5(usedforsecurity=False), int(image[1])
            while chunk := file.read(_CHUNK):
                digest.update(chunk)
            found["digest"] = digest.hexdigest()
        elif name.endswith(".md5"):
            found["expected"] = file.read(32).decode()
        elif name == "VERSION":
            found["block_pool"] = properties(file.read().decode())["blockpoolID"]
        else:
            file.read(edit_log.HEADER_BYTES)
            for operation in edit_log.operations(file):
                txid += 1
                if operation.txid != txid:
                    raise ValueError(f"the edit log lacks transaction {txid}")
    if found["digest"] != found["expected"]:
        raise ValueError("the image fails its checksum")
    if (txid, found["block_pool"]) != (manifest["txid"], manifest["block_pool"]):
        raise ValueError("its files do not match its manifest")
    return manifest
