"""What the user's machine asks of the gateway: the request comes on stdin, the answers go to stdout."""

from __future__ import annotations

import gzip
import json
import os
import pickle
import shutil
import sys
from contextlib import suppress
from typing import Any, NoReturn

from mrctl.hadoop.access import Access
from mrctl.hadoop.janitor import ClusterJanitor
from mrctl.hadoop.runtime import ANSWER, install
from mrctl.hadoop.work import BUNDLE
from mrctl.job.events import error_fields
from mrctl.job.ledger import Ledger
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from mrctl_cluster.errors import MrctlError, from_os_error


def main(verb: str, *args: str) -> NoReturn:
    os.umask(0o077)
    try:
        if verb == "install":
            install(*args)
        else:
            _serve(*pickle.load(sys.stdin.buffer))
    except BrokenPipeError:
        pass
    except (MrctlError, OSError) as error:
        _answer({"fault": error_fields(from_os_error(error) if isinstance(error, OSError) else error)})
    os._exit(0)


def _serve(access: Access, question: str, args: tuple[Any, ...]) -> None:
    ledger = Ledger(os.path.expanduser("~/.mrctl/jobs"), ClusterJanitor(access))
    if question == "start":
        record, work = args
        ledger.start(record, work, _receive_bundle)
        return
    for document in getattr(ledger, question)(*args):
        _answer(document)


def _receive_bundle(folder: JobFolder) -> None:
    draft = f"{folder.path}/{BUNDLE}.{os.getpid()}"
    try:
        with gzip.open(sys.stdin.buffer) as packed, open(draft, "wb") as bundle:
            shutil.copyfileobj(packed, bundle)
            if not bundle.tell():
                raise EOFError("the connection ended before the job's files")
        with suppress(FileExistsError):  # an earlier try came through
            LocalStore().rename(draft, f"{folder.path}/{BUNDLE}")
    finally:
        LocalStore().delete(draft)


def _answer(document: dict[str, Any]) -> None:
    sys.stdout.buffer.write(b"\n" + ANSWER + json.dumps(document).encode() + b"\n")
    sys.stdout.buffer.flush()
