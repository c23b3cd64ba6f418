import pytest

from tests.jobs.support import EXAMPLES, ok, pipeline

FOLDER = EXAMPLES / "wordcount"
RUN_BY = {"py": "python3", "pl": "perl", "php": "php", "rb": "ruby", "awk": "awk -f"}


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
