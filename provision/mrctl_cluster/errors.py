"""The errors that users see. Each says what failed and what to do next."""

from __future__ import annotations

import errno
from typing import ClassVar

_NEXT_STEPS = {
    errno.ENOSPC: "free some space there, then try again",
    errno.EDQUOT: "remove what you no longer need, or ask for a larger quota",
    errno.EACCES: "check its owner and permissions, or choose another place",
}


class MrctlError(Exception):
    """The work failed. `detail` is evidence, such as the end of a log, and is shown above the message."""

    exit_code: ClassVar[int] = 1

    def __init__(self, what: str, *, next_step: str, where: str = "", detail: str = "") -> None:
        super().__init__(what)
        self.what = what
        self.next_step = next_step
        self.where = where
        self.detail = detail


class UsageError(MrctlError):
    """The call or its configuration is wrong, and no work was started."""

    exit_code = 2


class UnreachableError(MrctlError):
    """A host or a service does not answer, or the connection to it broke. Trying again may help."""


def from_os_error(error: OSError) -> MrctlError:
    what = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return MrctlError(what, next_step=_NEXT_STEPS.get(error.errno or 0, "fix that, then try again"))
