---
firewall_file: /etc/hadoop/firewall.nft
firewall_reserved_ports: {}
