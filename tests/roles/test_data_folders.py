"""Which folders of a node may go, and which changes to them are refused."""

import pytest

EDITS, BLOCKS = "dfs.namenode.edits.dir", "dfs.datanode.data.dir"


@pytest.fixture
def node(module_util, monkeypatch):
    """A master that is a worker too, with the settings `before`, as an inventory with `now` finds it."""
    module = module_util("data_folders")

    def node(data_dir, disks=(), before=None, now=None):
        monkeypatch.setattr(module, "settings", lambda: before or {})
        monkeypatch.setattr(module, "has_service", lambda name: True)
        marker = {"data_dir": str(data_dir), "mounts": {str(disk): "/" for disk in (data_dir, *disks)}}
        services = [use.service for use in module.USES.values()]
        return module.DataFolders(marker, str(data_dir), list(map(str, disks)), now or {}, services)

    return node


def test_a_master_that_stops_being_a_worker_keeps_its_metadata(node, tmp_path):
    disk, other = tmp_path / "disk", tmp_path / "other"
    disk.mkdir()
    (tmp_path / "link").symlink_to(disk)
    for master in (
        node(tmp_path / "link", [disk, other]),
        node(disk / "hdfs", [disk, other]),
        node(tmp_path / "own", [disk, other], before={EDITS: f"{disk}/hdfs/edits"}),
    ):
        doomed = master.belongings()["worker_data"]
        assert (f"{other}/hdfs" in doomed, f"{disk}/hdfs" in doomed) == (True, False)


@pytest.mark.parametrize(
    ("before", "now", "without", "dropped"),
    [
        (None, "/srv/edits", [EDITS], []),
        ("/srv/edits", None, [], ["/srv/edits"]),
        ("/srv/edits", "/srv/edits,${dfs.namenode.name.dir}", [], []),
        ("/srv/edits,/data/hdfs/name", None, [], []),
    ],
)
def test_the_edit_log_stays_beside_the_image(node, before, now, without, dropped):
    risks = node("/data", before={EDITS: before}, now={EDITS: now}).risks(())
    assert (risks["without_name_dir"], risks["dropped_edit_logs"]) == (without, dropped)
    assert risks["unusable_folders"] == []


def test_references_mean_what_they_mean_to_hadoop(node):
    now = {"disks": ["/a", "/b-${user.name}"], BLOCKS: "${disks}"}
    assert node("/data", now=now).block_dirs == {"/a", "/b-hdfs"}
