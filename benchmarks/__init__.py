"""mrctl against stock Hadoop and the shell, side by side: `python -m benchmarks --help`."""
