"""Opening a session from a command: this is where SSH's questions meet the terminal."""

import os

from mrctl.cli import progress
from mrctl.cli.output import printable
from mrctl.storage.session import Session
from mrctl_cluster import registry
from mrctl_cluster.ssh import Prompts


def open_session(cluster_name: str | None, accept_new_host_keys: bool) -> Session:
    return Session(registry.load(cluster_name), terminal_prompts(accept_new_host_keys))


def terminal_prompts(accept_new_host_keys: bool) -> Prompts:
    """Like ssh, it asks on the controlling terminal, since stdin may be a job's input."""
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
    except OSError:
        return Prompts(accept_new_host_keys, notify=progress.say)
    return Prompts(accept_new_host_keys, _confirm_host_key, _ask_secret, progress.say)


def _confirm_host_key(host: str, fingerprint: str) -> bool:
    with progress.paused(), open("/dev/tty", "r+b", buffering=0) as terminal:
        question = f"This is the first connection to {host}. Its key is\n  {fingerprint}\nTrust it? (yes/no) "
        terminal.write(printable(question).encode())
        return terminal.readline().strip().lower() in (b"y", b"yes")


def _ask_secret(question: str) -> str:
    import getpass

    with progress.paused():
        try:
            return getpass.getpass(printable(question))
        except EOFError:
            return ""
