---
firewall_file: /etc/hadoop/firewall.nft
