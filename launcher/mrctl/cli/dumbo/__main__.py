"""How a program calls back, through `dumbo.cmd`."""

from mrctl.cli.dumbo import main

main()
