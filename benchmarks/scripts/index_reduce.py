import sys

write = sys.stdout.write
current = None
for line in sys.stdin:
    word, number = line[:-1].split("\t")
    if word == current:
        write(f" {number}")
    else:
        write(f"{word}\t{number}" if current is None else f"\n{word}\t{number}")
        current = word
if current is not None:
    write("\n")
