"""The SSH connection to a cluster's gateway.

OpenSSH's own tools read the configuration, search `known_hosts` and carry the jumps, so a host means here
what it means to `ssh`. paramiko speaks to the gateway itself, because its channels cost no process each.
"""

from mrctl_cluster.ssh.gateway import Completed, Gateway, gateway_to
from mrctl_cluster.ssh.prompts import Prompts

__all__ = ["Completed", "Gateway", "Prompts", "gateway_to"]
