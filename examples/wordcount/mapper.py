#!/usr/bin/env python3
"""Print each word, a TAB and 1. A word is a run of the letters a to z, in either case."""

import re
import sys

for line in sys.stdin.buffer:
    for word in re.findall(rb"[a-z]+", line.lower()):
        sys.stdout.buffer.write(word + b"\t1\n")
