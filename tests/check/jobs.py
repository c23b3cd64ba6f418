"""Faulty jobs with their correct twins, and other correct jobs that look suspicious."""

import random
import shlex
from dataclasses import dataclass, field

_dice = random.Random(7)
_WORDS = [f"{a}{b}{c}" for a in "bdhklmrz" for b in "aeiou" for c in ("lo", "ra", "nte")]
_CITIES = ["Oslo", "Lima", "Pune", "Kyiv", "Cork", "Gent", "Nice", "Bonn"]
TEXT = "".join(" ".join(_dice.choices(_WORDS, k=6)) + "\n" for _ in range(300))
SALES = "".join(f"{_dice.choice(_CITIES)},{_dice.uniform(1, 900):.2f}\n" for _ in range(400))
DATA = {
    "text": TEXT,
    "sales": SALES,
    "headed.csv": "city,amount\n" + SALES,
    "visits": "".join(f"{_dice.choice(['-'] * 30 + _CITIES)},1\n" for _ in range(400)),
    "blocks": "".join(f"{_dice.choice(_CITIES)}\n 1\n 2\n\n" for _ in range(100)),
    "stop.txt": "\n".join(_WORDS[::2]) + "\n",
}

SCRIPTS = {
    "words.awk": '{ for (i = 1; i <= NF; i++) print $i "\\t1" }',
    "pairs.awk": 'BEGIN { FS = "," } { print $1 "\\t" $2 }',
    "sum.awk": """BEGIN { FS = OFS = "\\t" } NR > 1 && $1 != k { print k, s; s = 0 } { k = $1; s += $2 }
END { if (NR) print k, s }""",
    "mean.awk": """BEGIN { FS = OFS = "\\t" } NR > 1 && $1 != k { print k, s / n; s = n = 0 }
{ k = $1; s += $2; n++ } END { if (NR) print k, s / n }""",
    "sums.awk": """BEGIN { FS = OFS = "\\t" } { s[$1] += $2; n[$1] += $3 }
END { for (k in s) if (last) print k, s[k] / n[k]; else print k, s[k], n[k] }""",
    "share.pl": """while (<>) { ($k, $v) = split; $s{$k} += $v; $all += $v }
printf "%s\\t%.1f%%\\n", $_, 100 * $s{$_} / $all for keys %s;""",
    "spaced.pl": 'while (<>) { ($k, $v) = split; $s{$k} += $v } print "$_ $s{$_}\\n" for keys %s;',
}


@dataclass(frozen=True)
class Twins:
    """Where a script holds `<<faulty||right>>`, each twin gets its side. `options` may hold it too."""

    kind: str
    options: str
    scripts: dict[str, str] = field(default_factory=dict)
    says: str = ""
    option: str | None = None

    def side(self, number):
        def chosen(text):
            head, *marks = text.split("<<")
            choices = (mark.split(">>", 1) for mark in marks)
            return head + "".join(both.split("||")[number] + rest for both, rest in choices)

        return shlex.split(chosen(self.options)), {name: chosen(text) for name, text in self.scripts.items()}


_PY_SUM = """import sys
key, total = None, 0
for line in sys.stdin:
    word, count = line.split("\\t")
    if key is not None and word != key:
        print(key, total, sep="\\t")
        total = 0
    key, total = word, total + int(count)
"""
_WORDS_TO = "--input text --mapper words.awk --reducer"

TWINS = {
    "a header skipped in awk": Twins(
        "split",
        "--input headed.csv --mapper m.awk --reducer sum.awk <<||--skip-header>>",
        {"m.awk": 'BEGIN { FS = "," } <<NR > 1||>> { print $1 "\\t" $2 }'},
        "skips its first line",
        "--skip-header",
    ),
    "a skipped header that a maximum hides": Twins(
        "split",
        "--input headed.csv --mapper m.awk --reducer max.awk <<||--skip-header>>",
        {
            "m.awk": 'BEGIN { FS = "," } <<NR > 1||>> { print $1 "\\t" $2 }',
            "max.awk": '$2 > m[$1] { m[$1] = $2 } END { for (k in m) print k "\\t" m[k] }',
        },
        "the mapper's output cut up",
        "--skip-header",
    ),
    "column names in Python": Twins(
        "split",
        "--input headed.csv --mapper m.py --reducer sum.awk <<||--no-split>>",
        {
            "m.py": "import csv, sys\n"
            "for r in csv.DictReader(sys.stdin): print(r['city'], r['amount'], sep='\\t')"
        },
        "column names",
        "--no-split",
    ),
    "records that span lines in Perl": Twins(
        "split",
        "--input blocks --mapper m.pl --reducer sum.awk <<||--records paragraph>>",
        {
            "m.pl": '$c = "?"; while (<>) { chomp; '
            'if (/^\\w/) { $c = $_ } elsif (/\\d/) { print "$c\\t$_\\n" } }'
        },
        "--records paragraph",
        "--no-split",
    ),
    "a total for each call": Twins(
        "split",
        "--input text --mapper 'wc -l' <<||--reducer sum.sh>>",
        {"sum.sh": "awk '{ n += $1 } END { print n + 0 }'"},
        "a total of its own",
        "--no-split",
    ),
    "a share of the total in Perl": Twins(
        "reducers",
        "--input sales --mapper pairs.awk --reducer share.pl --reducers <<4||1>>",
        says="a total over all keys",
        option="--reducers 1",
    ),
    "a key that ends at a space": Twins(
        "reducers",
        """--input sales --mapper "tr , ' '" --reducer spaced.pl --reducers auto <<||--separator ' '>>""",
        says="ends at a space",
        option="--separator ' '",
    ),
    "a mean of means in awk": Twins(
        "combiner",
        "--input sales --mapper m.awk --combiner <<mean.awk||sums.awk>> "
        "--reducer <<mean.awk||'awk -v last=1 -f sums.awk'>>",
        {"m.awk": 'BEGIN { FS = "," } { print $1 "\\t" $2 "\\t1" }'},
        "mean of means",
    ),
    "a combiner that counts lines in Perl": Twins(
        "combiner",
        f"{_WORDS_TO} sum.awk --combiner c.pl",
        {"c.pl": 'while (<>) { ($k, $v) = split; $s{$k} += <<1||$v>> } print "$_\\t$s{$_}\\n" for keys %s;'},
        "with the combiner run twice",
    ),
    "the last key in Python": Twins(
        "last-key", f"{_WORDS_TO} r.py", {"r.py": _PY_SUM + '<<||if key: print(key, total, sep="\\t")>>'}
    ),
    "the only key": Twins(
        "last-key",
        "--input text --mapper m.awk --reducer r.py",
        {
            "m.awk": '{ print "words\\t" NF }',
            "r.py": _PY_SUM + '<<||if key: print(key, total, sep="\\t")>>',
        },
    ),
    "the last key of two fields": Twins(
        "last-key",
        "--input sales --mapper m.awk --reducer r.awk --key-fields 2 --reducers 3",
        {
            "m.awk": 'BEGIN { FS = "," } { print "2026\\t" $1 "\\t1" }',
            "r.awk": '{ new = $1 "\\t" $2 } NR > 1 && new != k { print k "\\t" n; n = 0 }'
            '{ k = new; n += $3 }<<|| END { if (NR) print k "\\t" n }>>',
        },
    ),
    "a program's maximum of nothing": Twins(
        "empty",
        "p.py --input text --reducers 1",
        {
            "p.py": """import dumbo
def mapper(key, value):
    yield len(value), 1
def reducer(data):
    yield "longest", max((key for key, _ in data)<<||, default=0>>)
dumbo.run(mapper, reducer)"""
        },
        "fails on empty input",
    ),
    "the last key in PHP, with a filter": Twins(
        "last-key",
        f"{_WORDS_TO} r.php --reducers 2",
        {
            "r.php": """<?php $key = null; $n = 0;
while ($line = fgets(STDIN)) {
    [$word] = explode("\\t", $line);
    if ($word !== $key) { if ($n > 12) echo "$key\\t$n\\n"; $key = $word; $n = 0; }
    $n++;
}
<<||if ($n > 12) echo "$key\\t$n\\n";>>"""
        },
    ),
    "None on empty input in Python": Twins(
        "empty",
        f"{_WORDS_TO} r.py",
        {"r.py": _PY_SUM + '<<||if key: >>print(key, total, sep="\\t")'},
        "None\\t0",
        "--reducers 2",
    ),
    "a division by zero in Ruby": Twins(
        "empty",
        "--input sales --mapper 'cut -d, -f2' --reducer r.rb --reducers 1",
        {"r.rb": "n = s = 0\nSTDIN.each_line { |l| n += 1; s += l.to_i }\nputs s / n<<|| if n > 0>>"},
        "divided by 0",
        "--reducers 2",
    ),
    "a stop list that awk does not miss": Twins(
        "unshipped",
        "--input text --mapper m.awk --reducer sum.awk <<||--file stop.txt>>",
        {"m.awk": 'BEGIN { while ((getline w < "stop.txt") > 0) stop[w] } !($1 in stop) { print $1 "\\t1" }'},
        "reads stop.txt",
        "--file stop.txt",
    ),
    "a name that Python works out": Twins(
        "unshipped",
        "--input text --mapper m.py <<||--file lists/en.txt>>",
        {
            "m.py": "import glob, sys\n"
            "stop = {w for p in glob.glob('li*/*') for w in open(p).read().split()}\n"
            "for line in sys.stdin: print(*(w for w in line.split() if w not in stop))",
            "lists/en.txt": DATA["stop.txt"],
        },
        "reads lists/en.txt",
        "--file lists/en.txt",
    ),
    "a list that a Python program does not miss": Twins(
        "unshipped",
        "p.py --input text <<||--file stop.txt>>",
        {
            "p.py": "import dumbo, os\n"
            "stop = open('stop.txt').read().split() if os.path.exists('stop.txt') else []\n"
            "def mapper(key, line): yield line.split()[0] in stop, line\n"
            "dumbo.run(mapper)"
        },
        "reads stop.txt",
        "--file stop.txt",
    ),
    "an absolute path in a shell script": Twins(
        "unshipped",
        "--input text --mapper m.sh <<||--file stop.txt>>",
        {"m.sh": "# not $PWD/text\ntr ' ' '\\n' | grep -vxFf <<$PWD/||>>stop.txt; test $? -lt 2"},
        "open it as stop.txt",
        "--file $PWD/stop.txt",
    ),
    "a mapper that reads all at once in Perl": Twins(
        "memory",
        "--input sales --mapper m.pl --reducer sum.awk",
        {"m.pl": "<<for||while>> (<STDIN>) { tr/,/\\t/; print }"},
        "the memory of the mapper grows",
        "--memory 1GB",
    ),
    "a reducer that keeps all values in Python": Twins(
        "memory",
        "--input sales --mapper pairs.awk --reducer r.py <<||--memory 1GB>>",
        {
            "r.py": "import sys\nall = {}\nfor line in sys.stdin:\n    k, v = line.split()\n"
            "    all.setdefault(k, []).append(v)\nfor k in all: print(k, len(all[k]))"
        },
        "the memory of the reducer grows",
        "--memory 1GB",
    ),
    "a key for the unknown": Twins(
        "skew",
        "--input visits --mapper pairs.awk --reducer sum.awk --reducers 8 <<||--combiner sum.awk>>",
        says="'-' has",
        option="--combiner",
    ),
    "a crash on one line in Perl": Twins(
        "failure",
        "--input odd --mapper m.pl",
        {"m.pl": 'while (<>) { /,/ or <<die "no comma"||next>>; print }', "odd": SALES + "torn\n" + SALES},
        "no comma",
    ),
}

CORRECT = {
    "hash order, within lines too": (
        "--input text --mapper m.awk --reducer r.pl --reducers 3",
        {
            "m.awk": '{ print $1 "\\t" $2 }',
            "r.pl": "while (<>) { ($k, $v) = split; $s{$k}{$v} = 1 } "
            'print "$_\\t@{[keys %{$s{$_}}]}\\n" for keys %s;',
        },
    ),
    "float sums and a mapper that aggregates": (
        "--input sales --mapper m.py --combiner r.pl --reducer r.pl --reducers 3",
        {
            "m.py": "import collections, sys\ns = collections.Counter()\nfor line in sys.stdin:\n"
            "    k, v = line.split(',')\n    s[k] += float(v) / 7\nfor k in s: print(k, s[k], sep='\\t')",
            "r.pl": "while (<>) { ($k, $v) = split; $s{$k} += $v } "
            'printf "%s\\t%.17g\\n", $_, $s{$_} for keys %s;',
        },
    ),
    "six digits through awk's combiner": (
        "--input sales --mapper pairs.awk --combiner sum.awk --reducer sum.awk",
        {},
    ),
    "a count of 0 under a heading": (
        "--input text --mapper words.awk --reducer r.sh --reducers 1",
        {"r.sh": "echo words; cut -f1 | uniq | wc -l"},
    ),
    "a program's count under the key None": (
        "p.py --input text --reducers 1",
        {
            "p.py": """import dumbo
def mapper(key, value):
    yield len(value), 1
def reducer(data):
    yield None, sum(1 for _ in data)
dumbo.run(mapper, reducer)"""
        },
    ),
    "a top ten": (f"{_WORDS_TO} 'uniq -c | sort -rn | head' --reducers 1", {}),
    "the change from key to key": (
        f"{_WORDS_TO} r.awk --reducers 1",
        {
            "r.awk": "function f() { if (b) print k, n - b; b = n; n = 0 } "
            "NR > 1 && $1 != k { f() } { k = $1; n++ } END { f() }"
        },
    ),
    "one key's values in a list": (
        f"{_WORDS_TO} r.awk",
        {
            "r.awk": 'NR > 1 && $1 != k { print k s; s = "" } '
            '{ k = $1; s = s " " $2 } END { if (NR) print k s }'
        },
    ),
    "a secondary sort": (
        "--input sales --mapper pairs.awk --reducer r.awk --sort '-k1,1 -k2,2nr' --reducers 4",
        {"r.awk": "$1 != k { print; k = $1 }"},
    ),
    "one line for each call": (
        "--input text --mapper m.sh --lines-per-map 1",
        {"m.sh": "read -r line; echo $line"},
    ),
    "a log beside the script, and offsets": (
        "--input text --mapper m.awk",
        {
            "m.awk": 'BEGIN { at = ENVIRON["MRCTL_INPUT_OFFSET"]; print "start" > "$PWD/debug.log" }\n'
            '{ print $1, at + 0; at += length($0) + 1; print > "stop.txt" }',
            "debug.log": "",
        },
    ),
    "a collector of garbage": (
        "--input text --mapper m.rb",
        {"m.rb": "STDIN.each_line { |line| puts line.split.first }"},
    ),
}


def assert_silent(result):
    assert (result.returncode, result.stdout.decode(), result.stderr) == (0, "", "")
