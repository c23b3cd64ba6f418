import pytest

from mrctl.hadoop.yarn import own_status
from mrctl.streaming.logs import content_of, without_noise

SCRIPTS = 'Exception in thread "main" java.lang.Error\n\tat Mine.main(Mine.java:3)\n\nWARNING: my own\n'
# From the second master of a job in uber mode on Hadoop 3.5.0, shortened.
MASTERS = """\
Error while trying to clean up previous job's temporary filesorg.apache.hadoop.security.AccessControlException
\tat org.apache.hadoop.hdfs.server.namenode.FSPermissionChecker.check(FSPermissionChecker.java:663)

\tat org.apache.hadoop.ipc.RPC$Server.call(RPC.java:1228)
"""


def test_only_the_scripts_own_stderr_is_shown():
    assert without_noise(SCRIPTS + MASTERS) == SCRIPTS


def test_a_log_that_is_on_its_way_to_hdfs_is_shown_once():
    log = "said\nEnd of LogType:stderr\nand more\n"
    copy = "Container: c\nLogType:stderr\nLogContents:\n{}End of LogType:stderr{}\n" + "*" * 71 + "\n\n"
    local, gathered = copy.format(log, "."), copy.format(log + "\n", "")
    assert {content_of(answer, "stderr") for answer in (local, gathered, local + gathered)} == {log}


@pytest.mark.parametrize(
    ("status", "own"),
    [
        ("loading the map > map", "loading the map"),
        ("a > b > reduce", "a > b"),
        ("reduce > copy task(attempt_1_0001_m_000000_0 succeeded at 0.1 MB/s)", ""),
        ("Records R/W=5/1 > sort", ""),
        ("map", ""),
    ],
)
def test_a_status_loses_what_hadoop_adds(status, own):
    assert own_status(status) == own
