<?php
ob_start(null, 65536);
$current = null;
while (($line = fgets(STDIN)) !== false) {
    [$word, $number] = explode("\t", substr($line, 0, -1));
    echo $word === $current ? " $number" : ($current === null ? "" : "\n") . "$word\t$number";
    $current = $word;
}
if ($current !== null) echo "\n";
