"""What `up` refuses, on real hosts. It changes nothing here."""

from tests.roles.support import apt_install, groups_of, write_inventory


def test_every_problem_of_every_host_comes_with_its_remedy(lab, mrctl, tmp_path):
    with lab.extra_host("pre-a") as first, lab.extra_host("pre-b") as second:
        first.ssh("sudo systemd-run python3 -m http.server -d /srv 8088")
        first.ssh("sudo mount -t tmpfs -o size=20m small /mnt")
        first.ssh("sudo sed -i s/NOPASSWD:// /etc/sudoers.d/lab")
        apt_install(second, "faketime")
        second.ssh("echo 11.9 | sudo tee /etc/debian_version")
        second.ssh("sudo sed -i --follow-symlinks '/^VERSION/s/1[23]/11/' /etc/os-release")
        late = '#!/bin/sh\nexec faketime -f -1h python3 "$@"\n'
        second.ssh("cat > late && chmod +x late", input=late)
        inventory = write_inventory(
            lab,
            tmp_path / "hosts.json",
            {"master": ["pre-a"], "workers": ["pre-b"]},
            {"hadoop_users": [{"name": "daemon"}]},
            {
                "pre-a": {
                    "hadoop_data_dir": "/mnt/hadoop",
                    "hadoop_node_memory_mb": 900,
                    "languages_extra": ["go"],
                },
                "pre-b": {
                    "ansible_python_interpreter": f"/home/{lab.user}/late",
                    "hadoop_hostname": "pre_b",
                    "hadoop_container_memory_mb": 512,
                    "hadoop_data_disks": ["data 1"],
                    "hadoop_daemon_heap_mb": "plenty",
                },
            },
        )
        done = mrctl("cluster", "up", "-i", inventory)
    assert done.returncode == 2, done.stderr
    lines = done.stderr.splitlines()
    for host, problem, remedy in [
        ("pre-a", "sudo wants a password", "-K"),
        ("pre-a", "listens on port 8088", "ss -ltnp"),
        ("pre-a", "/mnt/hadoop has 20 MB free", "a larger disk"),
        ("pre-a", "has 900 MB of memory", "more memory"),
        ("pre-a", "languages_extra must be one or more of: r, node, c", "docs/inventory.md"),
        ("pre-a", "'daemon' belongs to the system", "hadoop_users"),
        ("pre-b", "runs Debian 11", "Debian 12 or 13"),
        ("pre-b", "behind the others", "chrony"),
        ("pre-b", "'pre_b' is not a legal host name", "hadoop_hostname"),
        ("pre-b", "512 MB are left for jobs", "hadoop_container_memory_mb"),
        ("pre-b", '"data 1" cannot be used', "absolute paths"),
        ("pre-b", "hadoop_daemon_heap_mb", "docs/inventory.md"),
    ]:
        told = [
            lines[i + 1] for i, line in enumerate(lines) if line.startswith(f"{host}: ") and problem in line
        ]
        assert told, (problem, done.stderr)
        assert remedy in told[0]
    assert "] Install" not in done.stderr


def test_a_dropped_worker_and_a_dropped_disk_are_refused(lab, cluster, mrctl, tmp_path):
    kept, dropped = groups_of(lab)["workers"]
    groups = {**groups_of(lab), "workers": [kept]}
    inventory = write_inventory(lab, tmp_path / "hosts.json", groups, {"hadoop_data_disks": ["/srv/disk1"]})
    done = mrctl("cluster", "up", "-i", inventory, "--check")
    assert done.returncode == 2, done.stderr
    assert f"mrctl cluster remove-node {dropped}" in done.stderr
    assert f"{kept}: /var/lib/hadoop holds HDFS blocks, and is not in hadoop_data_disks" in done.stderr


def test_a_property_cannot_drop_the_data_either(lab, cluster, mrctl, tmp_path):
    moved = {"dfs.datanode.data.dir": "[SSD]file:///srv/blocks", "dfs.namenode.name.dir": "/srv/name"}
    kept = {"dfs.datanode.data.dir": "/srv/blocks, [DISK]file:///var/lib/hadoop/hdfs/data/"}
    own = {"worker2": {"hadoop_hdfs_site": kept}}
    inventory = write_inventory(
        lab, tmp_path / "hosts.json", groups_of(lab), {"hadoop_hdfs_site": moved}, own
    )
    told = mrctl("cluster", "up", "-i", inventory, "--check").stderr
    assert "master: dfs.namenode.name.dir leaves out /var/lib/hadoop/hdfs/name" in told
    assert "worker1: /var/lib/hadoop holds HDFS blocks, and is not in dfs.datanode.data.dir" in told
    assert "worker2" not in told
