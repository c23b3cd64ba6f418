"""`python -m dumbo` is the `dumbo` command, with this Python for the program."""

from dumbo.process import own_python
from mrctl.cli.dumbo import main

main(own_python())
