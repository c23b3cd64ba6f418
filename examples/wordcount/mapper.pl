#!/usr/bin/env perl
# Print each word, a TAB and 1. A word is a run of the letters a to z, in either case.
use strict;
use warnings;

while (my $line = <STDIN>) {
    print "$_\t1\n" for lc($line) =~ /[a-z]+/g;
}
