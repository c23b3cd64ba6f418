"""`cluster restore` onto hosts with other names and addresses, with no internet."""

import json
from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.provision.support import COUNTS, WORD_COUNT, WORDS, passed


@pytest.mark.long
def test_the_master_is_lost_and_then_the_machine_that_built_it(own_cluster, lab, mrctl, tmp_path):
    passed(mrctl("cluster", "bundle", "bundle.tgz"))
    offline = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    archive = ("--hadoop-archive", "bundle.tgz")
    variables = mrctl.home / "inventories/moved/group_vars/all.yml"
    variables.parent.mkdir(parents=True)
    variables.write_text("hadoop_node_memory_mb: 4096\n")
    (tmp_path / "words").write_bytes(WORDS)

    with ExitStack() as stack:
        first, second, _, _ = (
            stack.enter_context(lab.extra_host(name)) for name in ("head1", "head2", "head3", "hand")
        )
        hosts = ("--master", "head1", "--workers", "hand", "-F", lab.ssh_config, "--name", "moved")
        passed(mrctl("cluster", "up", *hosts, *archive, env=offline))
        passed(mrctl("fs", "put", "words", "before"))
        passed(mrctl("cluster", "backup", "first.tgz"))
        first.kill()

        passed(mrctl("cluster", "restore", "first.tgz", "--master", "head2", "--discard-newer", env=offline))
        assert json.loads(passed(mrctl("cluster", "up", "--json", env=offline)).stdout)["changes"] == 0
        passed(mrctl("fs", "put", "words", "between"))
        passed(mrctl("cluster", "backup", "second.tgz"))
        second.kill()

        colleague = replace(mrctl, home=tmp_path / "a colleague's")
        (tmp_path / "hosts.ini").write_text(
            "[master]\nhead3\n[workers]\nhand\n[all:vars]\nhadoop_node_memory_mb=4096\n"
            f"ansible_ssh_common_args=-F {lab.ssh_config}\n"
        )
        restore = ("cluster", "restore", "second.tgz", "-i", "hosts.ini", "--cluster", "moved")
        passed(colleague(*restore, *archive, "--discard-newer", env=offline))
        assert passed(colleague("fs", "cat", "before", "between")).stdout == WORDS * 2
        assert passed(colleague(*WORD_COUNT, "--input", "hdfs:before")).stdout == COUNTS
        assert list((tmp_path / "cache").rglob("*.?ar")) == []
