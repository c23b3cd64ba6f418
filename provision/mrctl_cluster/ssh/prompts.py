"""How a connection talks to the user. The command layer fills it in."""

from collections.abc import Callable
from typing import NamedTuple


class Prompts(NamedTuple):
    """The defaults are those of a script: nobody can be asked."""

    accept_new_host_keys: bool = False
    confirm_host_key: Callable[[str, str], bool] | None = None  # given the host, and its key's fingerprint
    ask_secret: Callable[[str], str] | None = None  # given the question
    notify: Callable[[str], None] = lambda _news: None
