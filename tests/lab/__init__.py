"""Real test hosts on one machine: Debian with systemd and sshd, each with an address of its own."""
