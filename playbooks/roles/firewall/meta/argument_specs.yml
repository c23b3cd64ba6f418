---
argument_specs:
  main:
    short_description: Close Hadoop's ports to all but the cluster's members, and let those through ufw and firewalld
    options:
      firewall_members:
        description: The IPv4 addresses that may connect.
        type: list
        elements: str
        required: true
      firewall_ports:
        description: The TCP ports to close, each a number or a range such as `100-199`.
        type: list
        elements: raw
        required: true
      firewall_accounts:
        description: Any other port on which one of these accounts listens is closed too.
        type: list
        elements: str
        required: true
      firewall_reserved_ports:
        description: TCP ports of the members, each with the one account that may connect to it from this host.
        type: dict
      firewall_file:
        description: Where the rules are kept. Whatever opens the ports must load this file first.
        type: path
