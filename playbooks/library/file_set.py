"""Many files in one round trip. A loop over `template` costs two for each file, on every run."""

import os
import shutil
import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: file_set
short_description: Keep a set of files, links and folders as given
description: Files are replaced in one step, and only if they differ. Missing parents are created.
author: mrctl
options:
  entries:
    description: Each has a path; one of content, link and directory; and may have an owner, group and mode.
    type: list
    elements: dict
  absent:
    description: Paths to delete with all that is below them, in this order.
    type: list
    elements: str
"""

ENTRY = {
    "path": {"required": True},
    "content": {},
    "link": {},
    "directory": {"type": "bool"},
    "owner": {"default": "root"},
    "group": {"default": "root"},
    "mode": {},
}


def text_of(path):
    if path.is_symlink():
        return f"-> {os.readlink(path)}\n"
    return path.read_text("utf-8", "replace") if path.is_file() else None


def replace(path, entry):
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        if entry["link"]:
            draft.symlink_to(entry["link"])
        else:
            with draft.open("w", encoding="utf-8") as file:
                file.write(entry["content"])
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)


def keep(module, entry):
    """Bring one entry about, and return its difference, if there was one."""
    path = Path(entry["path"])
    if entry["directory"]:
        before, after = "folder\n" if path.is_dir() else None, "folder\n"
    else:
        before, after = text_of(path), f"-> {entry['link']}\n" if entry["link"] else entry["content"]
    changed = before != after
    if changed and not module.check_mode:
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry["directory"]:
            path.mkdir()
        else:
            replace(path, entry)
    if not entry["link"] and path.exists() and not (changed and module.check_mode):
        real = str(path.resolve())
        mode = entry["mode"] or ("0755" if entry["directory"] else "0644")
        changed = module.set_owner_if_different(real, entry["owner"], changed, expand=False)
        changed = module.set_group_if_different(real, entry["group"], changed, expand=False)
        changed = module.set_mode_if_different(real, mode, changed, expand=False)
    return difference(path, before, after) if changed else None


def delete(module, path):
    if not os.path.lexists(path):
        return None
    if not module.check_mode:
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    return difference(path, "present\n", "")


def difference(path, before, after):
    return {"before_header": str(path), "after_header": str(path), "before": before or "", "after": after}


def main():
    module = AnsibleModule(
        argument_spec={
            "entries": {
                "type": "list",
                "elements": "dict",
                "default": [],
                "options": ENTRY,
                "required_one_of": [("content", "link", "directory")],
            },
            "absent": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    os.umask(0o022)  # whatever root's own is, the service accounts must get through the parents
    try:
        results = [keep(module, entry) for entry in module.params["entries"]]
        results += [delete(module, path) for path in module.params["absent"]]
    except OSError as error:
        module.fail_json(msg=str(error))
    changes = [result for result in results if result]
    module.exit_json(
        changed=bool(changes), paths=[change["after_header"] for change in changes], diff=changes
    )


if __name__ == "__main__":
    main()
