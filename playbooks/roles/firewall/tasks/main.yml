---
- name: Write the firewall rules
  file_set:
    entries:
      - path: "{{ firewall_file }}"
        content: "{{ lookup('ansible.builtin.template', 'firewall.nft.j2') }}"
      - path: /etc/systemd/system/nftables.service.d/hadoop.conf
        content: "{{ lookup('ansible.builtin.template', 'nftables.conf.j2') }}"

- name: Load the firewall rules
  firewall_rules:
    file: "{{ firewall_file }}"
    members: "{{ firewall_members }}"
    ports: "{{ firewall_ports }}"
