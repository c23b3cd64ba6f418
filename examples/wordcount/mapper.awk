#!/usr/bin/awk -f
# Print each word, a TAB and 1. A word is a run of the letters a to z, in either case.

{
    n = split($0, words, /[^A-Za-z]+/)
    for (i = 1; i <= n; i++)
        if (words[i] != "")
            print tolower(words[i]) "\t1"
}
