<?php
ob_start(null, 65536);
while (($line = fgets(STDIN)) !== false) {
    $number = strtok($line, " \t\n");
    while (($word = strtok(" \t\n")) !== false) {
        echo "$word\t$number\n";
    }
}
