<?php
// Add up each word's counts. The lines come sorted, so those of one word are neighbours.

ob_start(null, 65536);  // without it, PHP makes a system call for each echo
$current = null;
$total = 0;
while (($line = fgets(STDIN)) !== false) {
    [$word, $count] = explode("\t", $line);
    if ($word !== $current) {
        if ($current !== null) {
            echo $current, "\t", $total, "\n";
        }
        $current = $word;
        $total = 0;
    }
    $total += (int) $count;
}
if ($current !== null) {
    echo $current, "\t", $total, "\n";
}
