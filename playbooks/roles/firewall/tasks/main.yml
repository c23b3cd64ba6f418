---
- name: Write the firewall rules
  file_set:
    entries:
      - path: "{{ firewall_file }}"
        content: "{{ lookup('ansible.builtin.template', 'firewall.nft.j2') }}"
      - path: /etc/systemd/system/nftables.service.d/hadoop.conf
        content: "{{ lookup('ansible.builtin.template', 'nftables.conf.j2') }}"

# Not a handler, so that rules which someone flushed by hand come back too.
- name: Load the firewall rules
  ansible.builtin.shell: |
    set -e
    before=$(nft list table inet hadoop 2>/dev/null || true)
    nft --file {{ firewall_file | quote }}
    [ "$before" = "$(nft list table inet hadoop)" ] || { systemctl daemon-reload; echo changed; }
  register: firewall_loaded
  changed_when: firewall_loaded.stdout == 'changed'
