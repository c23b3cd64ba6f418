# A container that behaves like a Vagrant box: systemd, sshd, and the user `vagrant` with sudo.
ARG IMAGE=debian:12
FROM $IMAGE

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      dbus iproute2 openssh-server python3 python3-apt sudo systemd systemd-sysv \
 && rm -f /etc/ssh/ssh_host_* /var/lib/dbus/machine-id \
 && : > /etc/machine-id

ARG PUBLIC_KEY
RUN useradd --create-home --shell /bin/bash vagrant \
 && echo 'vagrant ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/vagrant \
 && install -d -m 700 /home/vagrant/.ssh \
 && echo "$PUBLIC_KEY" > /home/vagrant/.ssh/authorized_keys \
 && chown -R vagrant: /home/vagrant/.ssh

ENV container=docker
STOPSIGNAL SIGRTMIN+3
# Each container makes host keys of its own.
CMD ["sh", "-c", "ssh-keygen -A && exec /sbin/init"]
