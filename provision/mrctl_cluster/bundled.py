"""The folders that ship with mrctl beside its code."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`playbooks`, `inventories` or `vagrant`: in the installed package, or at the top of a checkout."""
    package = Path(__file__).parent
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parent.parent / name
