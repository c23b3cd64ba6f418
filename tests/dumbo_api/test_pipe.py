"""`python PROGRAM map | sort | python PROGRAM red`."""

import subprocess

import pytest

from dumbo import loadcode
from dumbo.ordering import code_of
from tests.dumbo_api.support import TYPED, WORD_COUNT, check_typed, program
from tests.jobs.support import ok, write

PIPE = "python p.py map < in | sort | python p.py red"


# Danish takes aa for one letter, and Lithuanian i and y for nearly the same.
@pytest.mark.parametrize("locale", ["en_US", "da_DK", "lt_LT"])
def test_equal_keys_meet_in_any_locale(sh, tmp_path, locale):
    subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", tmp_path / f"{locale}.UTF-8"], check=True)
    env = {"LOCPATH": str(tmp_path), "LC_ALL": f"{locale}.UTF-8"}
    write(tmp_path, {"p.py": TYPED, "in": "x\ny\nz"})
    assert ok(sh("printf 'B\\na\\n' | sort", **env)) == b"a\nB\n"

    lines = ok(sh(f"{PIPE} -outputformat code", **env)).decode().split("\n")

    check_typed(sorted(loadcode(lines), key=lambda pair: code_of(pair[0])), 3)


def test_files_as_users_save_them(sh, tmp_path):
    write(tmp_path, {"p.py": WORD_COUNT, "in": b"\xef\xbb\xbfb \xff\r\n\r\n\xc3\xa9\rb"})
    assert ok(sh(PIPE, LC_ALL="C")) == b"b\t2\n\xc3\xa9\t1\n\xff\t1\n"
    assert ok(sh("printf \"'a'\\t1\\n'a'\\t2\\n\" | python p.py red")) == b"a\t3\n"
    assert "UTF-16" in sh("iconv -t UTF-16 <<< a | python p.py map").stderr
    assert sh("seq 200000 | python p.py map | head -1").stderr == ""


def test_hooks_run_in_order_and_stray_output_goes_to_the_log(sh, tmp_path):
    body = """
    print("loading")

    class Hooks:
        def configure(self):
            print("configure", self.name)

        def cleanup(self):
            yield self.name, 0

        def close(self):
            os.write(1, f"close {self.name}\\n".encode())

    class Mapper(Hooks):
        name = "mapper"

        def map(self, key, value):
            os.system("cat; echo child")
            yield key, value

    class Combiner(Hooks):
        name = "combiner"

        def reduce(self, key, values):
            yield key, [list(values)]
    """
    write(tmp_path, {"p.py": program(body, "dumbo.run(Mapper, None, Combiner, 2)"), "in": "b\na\nc\n"})

    done = sh(PIPE.replace("| sort", ""))

    assert ok(done) == b"None\t['a', 'b']\nNone\t['c']\nmapper\t[0]\ncombiner\t0\n"
    told = [line for line in done.stderr.splitlines() if line != "loading"]
    assert told == [
        "configure mapper",
        "configure combiner",
        *["child"] * 3,
        "close combiner",
        "close mapper",
    ]


def test_wrapped_mappers_keep_their_hooks(sh, tmp_path):
    body = """
    class Side:
        def configure(self):
            self.seen = 0

        def map(self, key, value):
            self.seen += 1

        def cleanup(self):
            yield "seen", self.seen

        def close(self):
            print("closed")

    mappers = dumbo.MultiMapper()
    mappers.add("in", dumbo.primary(Side))
    """
    write(tmp_path, {"p.py": program(body, "dumbo.run(mappers, dumbo.JoinReducer)"), "in": "a\nb\n"})
    done = sh(f"map_input_file=in {PIPE}")
    assert (ok(done), done.stderr) == (b"seen\t2\n", "closed\n")
    assert "map_input_file=PATH" in sh(PIPE).stderr


def test_numbered_steps_and_the_first_signature(sh, tmp_path):
    body = """
    def swap(key, value):
        yield value, key

    def runner(job):
        job.additer(swap, dumbo.identityreducer)
        job.additer(swap)
    """
    old = "dumbo.run(swap, dumbo.identityreducer, None, lambda: print('conf'), None, True, True)"
    write(
        tmp_path, {"p.py": program(body, "dumbo.main(runner)"), "old.py": program(body, old), "in": "b\na\n"}
    )

    steps = "python p.py map 0 262144000 | sort | python p.py red 0 | python p.py map 1"
    assert ok(sh(f"dumbo encodepipe -file in | {steps} | dumbo decodepipe")) == b"2\ta\n0\tb\n"
    done = sh("printf '1\\t(2,)\\nbad\\n' | python old.py map | python old.py red")
    assert ok(done) == b"(2,)\t1\n"
    assert done.stderr.startswith("conf\nWARNING")
    assert sh("echo bad | python old.py map -debug yes").returncode == 1


def test_the_combiners_memory_is_bounded(sh, tmp_path):
    body = """
    import resource

    def mapper(key, value):
        yield from ((str(n), n) for n in range(900_000))
        yield from ((n % 3, str(n) * 100_000) for n in range(1500))

    def combiner(key, values):
        yield 0, sum(1 for _ in values)

    def peak():
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    """
    write(tmp_path, {"p.py": program(body, "dumbo.run(mapper, None, combiner, mapclose=peak)")})
    done = sh("echo | python p.py map | awk '{ n += $2 } END { print n }'")
    assert ok(done) == b"901500\n"
    assert int(done.stderr) < 120
