BEGIN { FS = "\t" }
$1 "" != word { word = $1; printf "%s%s\t%s", (NR > 1 ? "\n" : ""), word, $2; next }
{ printf " %s", $2 }
END { if (NR) print "" }
