#!/usr/bin/env python3
"""Sales by aisle. The small table is shipped, and each mapper looks the orders' products up in it.

    mrctl run --mapper mapper.py --reducer reducer.py --file products.csv --skip-header --input orders.csv
"""  # fmt: skip

import csv
import sys

with open("products.csv", newline="", encoding="utf-8-sig") as table:
    aisles = {row["product"]: row["aisle"] for row in csv.DictReader(table)}

for _, product, cents in filter(None, csv.reader(sys.stdin)):
    print(aisles.get(product, "(unknown)"), cents, sep="\t")
