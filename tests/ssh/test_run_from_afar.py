"""A whole job, from a laptop that reaches the gateway only through a jump host on a slow link."""

import subprocess
from dataclasses import replace

from mrctl_cluster import registry
from tests.jobs.support import eventually, failed, fresh_name, ok, parts, write
from tests.ssh.relay import Relay


def test_run_through_a_jump_host(setup, cluster, mrctl, tmp_path):
    word = fresh_name()
    write(tmp_path, {"in": f"{word}\n" * 50_000})
    job = ["run", "--mapper", "cat", "--reducer", "uniq -c", "--input", "in", "--output", "out"]
    agent_socket = tmp_path / "agent"
    env = {"SSH_AUTH_SOCK": str(agent_socket)}
    setup.known_hosts.write_text("")
    with (
        Relay(setup.host.address, delay_s=0.04) as link,
        subprocess.Popen(["ssh-agent", "-D", "-a", agent_socket], stdout=subprocess.DEVNULL) as agent,
    ):
        try:
            eventually(agent_socket.exists)
            subprocess.run(["ssh-add", "-q", setup.lab.key], env=env, check=True)
            route = f"  HostName {setup.lab.master.address}\n  ProxyJump 127.0.0.1:{link.port}\n"
            write(tmp_path, {"included": f"Match originalhost far\n{route}"})
            text = f"HashKnownHosts yes\nInclude {tmp_path}/included"
            registry.save(replace(cluster, gateway=setup.target(text, name="far", key=tmp_path / "none")))
            registry.use(cluster.name)

            assert "--accept-new-host-keys" in failed(mrctl(*job, env=env))
            ok(mrctl(*job, "--accept-new-host-keys", env=env))
        finally:
            agent.terminate()

    assert [part.split() for part in parts(tmp_path / "out")] == [[b"50000", word.encode()]]
    assert [line[:3] for line in setup.known_hosts.read_text().splitlines()] == ["|1|", "|1|"]
