while (<STDIN>) {
    my ($number, @words) = split;
    print "$_\t$number\n" for @words;
}
