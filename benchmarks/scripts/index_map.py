import sys

write = sys.stdout.write
for line in sys.stdin:
    number, *words = line.split()
    for word in words:
        write(f"{word}\t{number}\n")
