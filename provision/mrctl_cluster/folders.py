"""Where mrctl keeps things on the user's machine."""

import os
from pathlib import Path

import platformdirs


def state_dir() -> Path:
    """Cluster records and local job records. `MRCTL_HOME` moves it."""
    path = Path(os.environ.get("MRCTL_HOME") or platformdirs.user_state_dir("mrctl")).expanduser().absolute()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def cache_dir() -> Path:
    """Whatever can be downloaded or computed again."""
    return platformdirs.user_cache_path("mrctl", ensure_exists=True)


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("w") as file:
            print(text, file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
