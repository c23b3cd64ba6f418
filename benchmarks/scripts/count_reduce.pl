while (<STDIN>) {
    my ($word, $count) = split /\t/;
    if ($word ne $current) {
        print "$current\t$total\n" if defined $current;
        ($current, $total) = ($word, 0);
    }
    $total += $count;
}
print "$current\t$total\n" if defined $current;
