"""What only a person at a terminal sees: SSH's questions and the progress bars."""

import dataclasses
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster import registry
from mrctl_cluster.record import Cluster, SshTarget
from tests.conftest import Mrctl
from tests.lab.lab import Lab


def test_questions_and_bars_while_stdin_is_data(
    on_cluster: Mrctl, lab: Lab, cluster: Cluster, hdfs: WebHdfs, remote: str, tmp_path: Path
) -> None:
    key = tmp_path / "key"
    key.touch(0o600)
    key.write_bytes(lab.key.read_bytes())
    subprocess.run(
        ["ssh-keygen", "-q", "-p", "-N", "open sesame", "-f", key], check=True, capture_output=True
    )
    args = ("-F", "none", "-l", lab.user, "-i", str(key), f"-oUserKnownHostsFile={tmp_path}/hosts")
    registry.save(dataclasses.replace(cluster, gateway=SshTarget(lab.master.address, args)))
    ours, theirs = pty.openpty()
    screen = b""

    def read_until(text: bytes) -> None:
        nonlocal screen
        while text not in screen:
            screen += os.read(ours, 4096)  # fails once the command has ended

    own_terminal = ["setsid", "--wait", "sh", "-c", ': <"$0"; exec "$@"', os.ttyname(theirs)]
    argv = [*own_terminal, on_cluster.command, "fs", "put", "-", f"{remote}/typed"]
    env = {**os.environ, "TERM": "xterm", "SSH_AUTH_SOCK": ""}
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=theirs, bufsize=0, env=env) as process:
        os.close(theirs)
        try:
            process.stdin.write(b"data\n")
            read_until(b"(yes/no)")
            os.write(ours, b"yes\n")
            read_until(b"Enter passphrase")
            os.write(ours, b"open sesame\n")
            read_until(b"upload")
            process.stdin.close()
            read_until(b"Copied 5 B")
        finally:
            with suppress(OSError):
                process.stdin.close()
                process.wait(30)
            os.close(ours)
    assert b"SHA256:" in screen
    assert b"sesame" not in screen
    assert b"".join(hdfs.read(f"{remote}/typed")) == b"data\n"
