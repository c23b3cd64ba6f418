"""Windows editors start a file with a byte order mark, which Ansible's own INI parser takes for text."""

from ansible.plugins.inventory import ini

DOCUMENTATION = """
name: ini_with_bom
short_description: An INI inventory that starts with a byte order mark
description: The same as ansible.builtin.ini in all else.
"""


class InventoryModule(ini.InventoryModule):
    NAME = "ini_with_bom"

    def _parse(self, *args):
        *others, lines = args  # what comes before the lines differs between Ansible's versions
        super()._parse(*others, [line.removeprefix("\ufeff") for line in lines])
