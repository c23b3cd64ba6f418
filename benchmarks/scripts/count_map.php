<?php
ob_start(null, 65536);
while (($line = fgets(STDIN)) !== false) {
    for ($word = strtok($line, " \t\n"); $word !== false; $word = strtok(" \t\n")) {
        echo $word, "\t1\n";
    }
}
