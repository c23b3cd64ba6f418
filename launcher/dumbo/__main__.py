"""`python -m dumbo` is the `dumbo` command, with this Python for the program."""

import sys

from mrctl.cli.dumbo import main

main(sys.executable)
