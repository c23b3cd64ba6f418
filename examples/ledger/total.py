#!/usr/bin/env python3
"""Reducer and combiner: sums the last field of the lines that agree in all others. Money is never a float."""

import sys
from decimal import Decimal
from itertools import groupby

rows = (line.rstrip("\n").rpartition("\t") for line in sys.stdin)
for key, group in groupby(rows, lambda row: row[0]):
    print(key, f"{sum(Decimal(row[2]) for row in group):f}", sep="\t")
