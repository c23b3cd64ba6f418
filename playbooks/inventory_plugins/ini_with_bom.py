"""Windows editors start a file with a byte order mark, which Ansible's own INI parser takes for text."""

from ansible.plugins.inventory import ini

DOCUMENTATION = """
name: ini_with_bom
short_description: An INI inventory that starts with a byte order mark
description: The same as ansible.builtin.ini in all else.
"""


class InventoryModule(ini.InventoryModule):
    NAME = "ini_with_bom"

    def _parse(self, path, lines):
        super()._parse(path, [line.removeprefix("\ufeff") for line in lines])
