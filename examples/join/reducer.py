#!/usr/bin/env python3
"""Each aisle's number of orders, and their sum."""

import sys
from itertools import groupby

orders = (line.split("\t") for line in sys.stdin)
for aisle, group in groupby(orders, key=lambda order: order[0]):
    cents = [int(amount) for _, amount in group]
    print(aisle, len(cents), f"{sum(cents) / 100:.2f}", sep="\t")
