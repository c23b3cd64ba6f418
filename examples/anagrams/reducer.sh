#!/bin/sh
# Print each group of two or more words on one line.

show() {
    if [ $# -gt 1 ]; then echo "$@"; fi
}

uniq | {
    previous= group=
    while read -r letters word; do
        if [ "$letters" != "$previous" ]; then
            show $group
            previous=$letters group=
        fi
        group="$group $word"
    done
    show $group
}
