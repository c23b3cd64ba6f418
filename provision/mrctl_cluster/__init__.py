"""From hosts to a cluster, and the way to reach one."""
