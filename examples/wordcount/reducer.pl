#!/usr/bin/env perl
# Add up each word's counts. The lines come sorted, so those of one word are neighbours.
use strict;
use warnings;

my ($current, $total);
while (my $line = <STDIN>) {
    my ($word, $count) = split /\t/, $line;
    if (!defined $current || $word ne $current) {
        print "$current\t$total\n" if defined $current;
        ($current, $total) = ($word, 0);
    }
    $total += $count;
}
print "$current\t$total\n" if defined $current;
