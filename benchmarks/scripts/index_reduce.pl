while (<STDIN>) {
    chomp;
    my ($word, $number) = split /\t/;
    if ($word eq $current) { print " $number"; next }
    print defined $current ? "\n$_" : $_;
    $current = $word;
}
print "\n" if defined $current;
