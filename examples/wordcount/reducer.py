#!/usr/bin/env python3
"""Add up each word's counts. The lines come sorted, so those of one word are neighbours."""

import sys
from itertools import groupby

pairs = (line.split("\t") for line in sys.stdin)
for word, group in groupby(pairs, key=lambda pair: pair[0]):
    print(f"{word}\t{sum(int(count) for _, count in group)}")
