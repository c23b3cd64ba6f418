<?php
// Words that have the same letters. PHP puts each word's letters in order, and the shell groups them.
//
//     mrctl run --mapper mapper.php --reducer reducer.sh --input words.txt

while (($line = fgets(STDIN)) !== false) {
    preg_match_all('/[a-z]+/', strtolower($line), $found);
    foreach ($found[0] as $word) {
        $letters = str_split($word);
        sort($letters);
        echo implode($letters), "\t", $word, "\n";
    }
}
