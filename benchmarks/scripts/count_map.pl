while (<STDIN>) { print "$_\t1\n" for split }
