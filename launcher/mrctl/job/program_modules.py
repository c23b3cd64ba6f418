"""Finds a Python program's own modules, also those that only its functions import."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

_SHIPPED_ANYWAY = ("dumbo", "mrctl", "mrctl_cluster")


def own_files(program: str, imported: Iterable[str], roots: list[str]) -> dict[str, str]:
    """Each file with the folder of `roots` that it is imported from. A package comes whole, with its data."""
    found: dict[str, str] = {}
    unread: list[str] = []

    def add(root: str, names: list[str]) -> None:
        for path in () if names[0] in _SHIPPED_ANYWAY else _files(root, names, found):
            found[path] = root
            unread.append(path)

    for path in imported:
        root = max((root for root in roots if path.startswith(root + os.sep)), key=len, default=None)
        if root:
            add(root, os.path.relpath(path, root).removesuffix(".py").split(os.sep))
    unread.append(program)
    while unread:
        path = unread.pop()
        for level, names in _imports(path) if path == program or path.endswith(".py") else ():
            if level:
                above = os.path.normpath(os.path.join(path, *[".."] * level))
                root = found.get(path, above)
                add(root, os.path.relpath(os.path.join(above, *names), root).split(os.sep))
            elif names == ["*"]:
                beside = os.path.dirname(program)
                for name in os.listdir(beside):
                    add(beside, [name.removesuffix(".py")])
            else:
                for root in roots:
                    add(root, names)
    return found


def numbers_its_jobs(program: str) -> bool:
    """Whether it calls `run` with `iter`. Its outline ends at the first call, and so cannot tell."""
    with open(program, "rb") as file, suppress(SyntaxError, ValueError):
        return any(
            (getattr(node.func, "attr", None) or getattr(node.func, "id", None)) == "run"
            and any(word.arg == "iter" and getattr(word.value, "value", 1) for word in node.keywords)
            for node in ast.walk(ast.parse(file.read()))
            if isinstance(node, ast.Call)
        )
    return False


def _files(folder: str, names: list[str], known: dict[str, str]) -> Iterator[str]:
    for name in names:
        path = os.path.join(folder, name)
        if not name or name.startswith("."):
            return
        if os.path.isfile(f"{path}/__init__.py"):
            if f"{path}/__init__.py" not in known:
                yield from _package(path)
            return
        module = next(filter(os.path.isfile, (f"{path}.py", path)[: 1 + name.endswith(".so")]), None)
        if module:
            yield from [module] if module not in known else ()
            return
        folder = path  # a package without __init__.py, or nothing


def _package(path: str) -> Iterator[str]:
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        yield from filter(os.path.isfile, (f"{folder}/{name}" for name in sorted(files) if name[0] != "."))


def _imports(path: str) -> Iterator[tuple[int, list[str]]]:
    """Levels and dotted names. `*` is a module whose name the program computes."""
    with open(path, "rb") as file:
        source = file.read()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # the program's Python may be newer than ours
        yield from (
            (0, word.split(".")) for word in set(re.findall(r"[\w.]+", source.decode(errors="replace")))
        )
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = node.module.split(".") if node.module else []
            yield from ((node.level, [*start, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Call) and node.args:
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in ("import_module", "__import__"):
                name = node.args[0]
                yield 0, str(name.value).split(".") if isinstance(name, ast.Constant) else ["*"]
