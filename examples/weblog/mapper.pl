#!/usr/bin/perl
# Each page of a web server's log, with its hits, visitors and bytes. Perl parses, and Python adds up.
#
#     mrctl run --mapper mapper.pl --reducer reducer.py --input access.log

use strict;
use warnings;

while (<STDIN>) {
    if (my ($host, $page, $bytes) = /^(\S+) .*?"\w+ ([^?\s]+)[^"]*" \d+ (\d+|-)/) {
        print join("\t", $page, $host, $bytes eq '-' ? 0 : $bytes), "\n";
    } else {
        print STDERR "reporter:counter:Log,malformed,1\n";
    }
}
