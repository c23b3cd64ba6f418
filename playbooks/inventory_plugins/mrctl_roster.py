"""Lays the changes of `mrctl cluster add-node` and `remove-node` over the inventory that was read before."""

from ansible.plugins.inventory import BaseInventoryPlugin

DOCUMENTATION = """
name: mrctl_roster
short_description: Add hosts to the group `workers`, and take others out of it
description: The file has `added`, which maps hosts to their variables, and the list `removed`.
"""


class InventoryModule(BaseInventoryPlugin):
    NAME = "mrctl_roster"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path, cache)
        roster = loader.load_from_file(path, cache="none")
        inventory.add_group("workers")
        workers = inventory.groups["workers"]
        inventory.set_variable("all", "mrctl_listed_workers", [host.name for host in workers.get_hosts()])
        for name, variables in roster["added"].items():
            inventory.add_host(name, group="workers")
            for key, value in variables.items():
                inventory.set_variable(name, key, value)
        for host in filter(None, map(inventory.hosts.get, roster["removed"])):
            for group in (workers, *workers.get_descendants()):
                group.remove_host(host)
            if not {"master", "gateway"} & {group.name for group in host.get_groups()}:
                inventory.remove_host(host)
