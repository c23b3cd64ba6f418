#!/usr/bin/awk -f
# Add up each word's counts. The lines come sorted, so those of one word are neighbours.

BEGIN { FS = OFS = "\t" }
$1 "" != word { if (NR > 1) print word, total; word = $1; total = 0 }
{ total += $2 }
END { if (NR > 0) print word, total }
