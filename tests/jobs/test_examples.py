import re
import shlex
import shutil
import subprocess

import pytest

from mrctl_cluster import registry
from tests.jar.build import compile_jar
from tests.jobs.support import EXAMPLES, ok, pipeline

FOLDER = EXAMPLES / "wordcount"
RUN_BY = {"py": "python3", "pl": "perl", "php": "php", "rb": "ruby", "awk": "awk -f"}
PLACES = """
    and h26 apples o70 at h0 o0 boats h26 h26 by h84 o42 o70 came h0 o70 dawn h0 o0 down o70 empty h84
    frost o0 o42 gone o42 gulls h26 harbour h84 in h0 noon h84 o42 one o70 o70 orchard o0 rose h26 h26
    the h0 h26 h26 h84 o0 o42 o70 tide h0 h26 was h84 o0 o42 white o0 with h26 h26 o0
"""
INDEX = "".join(
    f"{word}\t{','.join(places.replace('o', 'orchard.txt@').replace(' h', ' harbour.txt@').split())}\n"
    for word, places in re.findall(r"([a-z]+)((?: [ho]\d+)+)", PLACES)
)
ANSWERS = {
    "index/mapper.awk": INDEX,
    "index/mapper.py": INDEX,
    "weblog/mapper.pl": "/index.html\t3\t2\t10240\n/login\t1\t1\t64\n/search\t2\t2\t1020\n",
    "anagrams/mapper.php": "listen silent\nnote tone\nnight thing\n",
    "weather/mapper.R": "Harbour\t3\t9.0\t8.0\nRidge, north\t2\t-0.5\t-0.5\n",
    "letters/mapper.c": "a\t5\nb\t3\nc\t1\nd\t4\ne\t2\nf\t1\n",
    "join/mapper.py": "(unknown)\t1\t0.80\ndrinks\t3\t12.00\nkitchen\t1\t12.00\n",
    "secondary-sort/mapper.rb": "analyst1\t/home > /search > /cart > /pay\nanalyst2\t/home > /help\n",
}


def header_commands(path):
    """The commands in its header: those that build it, then the words after `mrctl`."""
    *build, run = re.findall(r"(?m)^[#/* ]*    ((?:mrctl|cc|javac) .*)", path.read_text())
    return build, shlex.split(run)[1:]


@pytest.mark.parametrize(("m", "r"), [*((language, language) for language in RUN_BY), ("pl", "py")])
def test_word_count_gives_the_pipelines_bytes(either, m, r):
    texts = [path.read_bytes() for path in sorted((FOLDER / "text").iterdir())]
    expected = pipeline(texts, f"{RUN_BY[m]} mapper.{m}", f"{RUN_BY[r]} reducer.{r}", cwd=FOLDER)

    result = either(
        "run", "--mapper", f"mapper.{m}", "--reducer", f"reducer.{r}", "--input", "text", cwd=FOLDER
    )

    assert ok(result) == expected
    assert b"ferry\t4\n" in expected
    assert result.stderr.startswith("running on ")


@pytest.mark.parametrize("name", ANSWERS)
def test_an_example_gives_its_answer_by_the_command_in_its_header(either, name, tmp_path, request):
    shutil.copytree((EXAMPLES / name).parent, tmp_path, dirs_exist_ok=True)
    build, run = header_commands(EXAMPLES / name)
    for command in build:
        subprocess.run(command, shell=True, check=True, cwd=tmp_path)
    if name.endswith(".R") and registry.current():
        for worker in request.getfixturevalue("lab").workers:
            worker.ssh("which Rscript || sudo apt-get install -qy --no-install-recommends r-base-core")

    assert ok(either(*run)).decode() == ANSWERS[name]


def test_the_index_in_java_gives_the_same_answer(on_cluster, lab, tmp_path):
    source = EXAMPLES / "index/InvertedIndex.java"
    shutil.copytree(source.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "index.jar").write_bytes(compile_jar(lab.master, [source]))

    assert ok(on_cluster(*header_commands(source)[1])).decode() == INDEX
