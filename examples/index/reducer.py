#!/usr/bin/env python3
"""Join each word's places with commas. They come sorted."""

import sys
from itertools import groupby
from operator import itemgetter

pairs = (line[:-1].split(b"\t", 1) for line in sys.stdin.buffer)
for word, group in groupby(pairs, key=itemgetter(0)):
    sys.stdout.buffer.write(b"%b\t%b\n" % (word, b",".join(map(itemgetter(1), group))))
