<?php
// Print each word, a TAB and 1. A word is a run of the letters a to z, in either case.

ob_start(null, 65536);  // without it, PHP makes a system call for each echo
while (($line = fgets(STDIN)) !== false) {
    preg_match_all('/[a-z]+/', strtolower($line), $found);
    foreach ($found[0] as $word) {
        echo $word, "\t1\n";
    }
}
