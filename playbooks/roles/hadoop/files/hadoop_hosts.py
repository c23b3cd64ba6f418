#!/usr/bin/python3
"""Written by mrctl. Puts a file's lines at the top of /etc/hosts; without a file, takes them out.

It also runs at each boot, since Docker and cloud-init write /etc/hosts anew.
"""

import os
import re
import sys
from pathlib import Path

BEGIN, END = (f"# {mark} Hadoop cluster, written by mrctl\n" for mark in ("BEGIN", "END"))
OFF = "#off-for-hadoop# "


def is_loopback(line):
    return line.lstrip().startswith(("127.", "::1"))


def names_in(line):
    return set(line.partition("#")[0].lower().split()[1:])


def rewritten(text, block):
    lines = re.sub(f"(?s){BEGIN}.*?{END}|(?m:^{OFF})", "", text).splitlines(keepends=True)
    # A service listens on the address of its name, and Debian gives that name to 127.0.1.1.
    members = {name for line in block.splitlines() if not is_loopback(line) for name in names_in(line)}
    rest = "".join(OFF + line if is_loopback(line) and names_in(line) & members else line for line in lines)
    return BEGIN + block + END + rest if block else rest


def main():
    # In place: in a container the file is a mount point, and elsewhere it has an SELinux label of its own.
    with open("/etc/hosts", "r+", encoding="utf-8", errors="surrogateescape") as file:
        before = file.read()
        after = rewritten(before, Path(sys.argv[1]).read_text() if sys.argv[1:] else "")
        if after != before:
            file.seek(0)
            file.write(after)
            file.truncate()
            os.fsync(file.fileno())
            print("changed")


if __name__ == "__main__":
    main()
