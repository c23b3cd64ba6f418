#!/usr/bin/env python3
"""From lines of page, host and bytes to each page's hits, visitors and bytes."""

import sys
from itertools import groupby

hits = (line.split("\t") for line in sys.stdin)
for page, group in groupby(hits, key=lambda hit: hit[0]):
    count, hosts, total = 0, set(), 0
    for _, host, size in group:
        count += 1
        hosts.add(host)
        total += int(size)
    print(page, count, len(hosts), total, sep="\t")
