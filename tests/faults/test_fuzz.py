"""Our own parsers, fed nonsense: each gives a value or its own kind of error, and never a traceback."""

import io
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mrctl.job.commands import parse_command
from mrctl.job.shipment import Shipment
from mrctl.streaming.arguments import parse_arguments
from mrctl.task.shuffle import FrameWriter, RunId, read_frames
from mrctl.units import parse_seconds, parse_size
from mrctl_cluster.errors import UsageError

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=1000,
    suppress_health_check=[HealthCheck.too_slow],
)
NAMES = [
    "input",
    "output",
    "mapper",
    "reducer",
    "D",
    "jobconf",
    "cmdenv",
    "files",
    "file",
    "numReduceTasks",
    "cluster",
    "detach",
    "fs",
    "io",
    "x",
]
VALUES = [
    "",
    " ",
    "\\",
    '""',
    '"a"',
    "a=b",
    "=",
    "0",
    "-1",
    "NONE",
    "x.jar",
    "jar",
    "hadoop",
    "tmpfiles=",
    "\x01=\x02",
]
values = st.sampled_from(VALUES) | st.text(max_size=4)
options = st.builds(
    "{}{}{}".format,
    st.sampled_from(["-", "--", "–", " -"]),
    st.sampled_from(NAMES),
    st.just("") | values.map("={}".format) | values,
)


@seeded
@given(st.lists(options | values, max_size=8), st.booleans())
def test_streaming_flags(words, first):
    needed = ["-input", "in", "-output", "out"]
    try:
        call = parse_arguments(needed + words if first else words + needed, "/")
    except UsageError as error:
        assert error.what and error.next_step  # noqa: PT017, PT018
    else:
        assert call is None or ("in" in call.spec.inputs and call.spec.output)


@seeded
@given(st.lists(st.binary(max_size=20), max_size=4), st.data())
def test_a_damaged_shuffle_never_gives_more_than_was_sent(blocks, data):
    stream = io.BytesIO()
    frames = FrameWriter(stream, 1)
    for block in blocks:
        frames.add(0, RunId(0, 0, False), block)
    frames.mark_ends()
    sent = bytearray(stream.getvalue())
    start = data.draw(st.integers(0, len(sent)))
    sent[start : start + data.draw(st.integers(0, 8))] = data.draw(st.binary(max_size=8))

    with suppress(EOFError):
        assert sum(len(block) for _, block in read_frames(io.BytesIO(sent))) < len(sent)


@seeded
@given(
    st.lists(
        st.sampled_from([*"'\"\\|&;<>()$`#~=*{} \n", "cat", "a=", "$(", "<<", "é", "x" * 300]), max_size=8
    )
)
def test_commands(tmp_path_factory, atoms):
    with suppress(UsageError):
        assert parse_command("mapper", "".join(atoms), Shipment(str(tmp_path_factory.getbasetemp()))).stages


@seeded
@given(st.text("019.,e-+ kKMGBismhdnaf²٣", max_size=8) | st.just("9" * 400))
def test_sizes_and_times(text):
    for parse in (parse_size, parse_seconds):
        with suppress(UsageError):
            assert 0 <= parse(text, "--option") < float("inf")
