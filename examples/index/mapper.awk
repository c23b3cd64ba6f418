#!/usr/bin/env -S LC_ALL=C mawk -f
# An inverted index: each word, with the places of the lines that hold it as work@offset.
# LC_ALL=C makes any awk count bytes; mawk is the fastest, and mrctl takes awk where it is missing.
#
#     mrctl run --mapper mapper.awk --reducer reducer.awk --input works/

BEGIN {
    work = ENVIRON["mapreduce_map_input_file"]
    sub(/.*\//, "", work)
    offset = ENVIRON["MRCTL_INPUT_OFFSET"]
}
{
    place = sprintf("\t%s@%.0f", work, offset)
    n = split(tolower($0), words, /[^a-z]+/)
    for (i = 1; i <= n; i++)
        if (words[i] != "")
            print words[i] place
    offset += length($0) + 1
}
