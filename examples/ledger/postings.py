#!/usr/bin/env python3
"""Mapper: a ledger's transactions become one row for each posting: date, payee, account, amount, currency.

A transaction is a date line and the indented lines below it. It must reach the mapper whole, because one of
its amounts may be left out: that one is whatever brings the others to zero.
"""

import re
import sys
from collections import Counter
from decimal import Decimal

HEAD = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)\s*[*!]?\s*(.*)")
GAP = re.compile(r"\t\s*| \s+")  # an account's name may hold single spaces
AMOUNT = re.compile(r"(-?)([^-\d\s.,]*)\s*(-?\d+(?:,\d{3})*(?:\.\d+)?)\s*([^-\d\s.,]*)")


def transactions(lines):
    head, postings = None, []
    for line in lines:
        text = line.partition(";")[0].rstrip()
        if line[0] not in " \t":
            if head:
                yield head, postings
            head, postings = HEAD.fullmatch(text), []
            if not head and text[:1].isdigit():
                sys.exit(f"cannot read the date in: {text}")
        elif text:
            postings.append(text.lstrip())
    if head:
        yield head, postings


def balanced(head, postings):
    rows, implicit, sums = [], [], Counter()
    for posting in postings:
        account, *written = GAP.split(posting, maxsplit=1)
        if not written:
            implicit.append((len(rows), account))
            continue
        found = AMOUNT.fullmatch(written[0])
        if not found:
            sys.exit(f"{head[0]}: cannot read the amount {written[0]}")
        amount = Decimal(found[3].replace(",", "")) * (-1 if found[1] else 1)
        currency = found[2] or found[4]
        sums[currency] += amount
        rows.append((account, amount, currency))
    if len(implicit) > 1:
        sys.exit(f"{head[0]}: only one amount may be left out")
    if not implicit and any(sums.values()):
        sys.exit(f"{head[0]}: the amounts do not add up to zero")
    for place, account in implicit:
        rows[place:place] = [(account, -total, currency) for currency, total in sums.items() if total]
    return rows


for head, postings in transactions(sys.stdin):
    date, payee = "-".join(head.group(1, 2, 3)), " ".join(head[4].split())
    for account, amount, currency in balanced(head, postings):
        print(date, payee, account, f"{amount:f}", currency, sep="\t")
