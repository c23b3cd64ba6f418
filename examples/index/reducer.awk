#!/usr/bin/env -S LC_ALL=C mawk -f
# Join each word's places with commas. They come sorted.

BEGIN { FS = "\t" }
$1 "" == word { printf ",%s", $2; next }
{ printf "%s%s", (NR > 1 ? "\n" : ""), $0; word = $1 }
END { if (NR > 0) print "" }
