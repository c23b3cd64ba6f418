"""Dumbo's Python API: a mapper and a reducer are two functions in one file.

Every task imports this package, so its modules load on first use, and none imports `typing` or `re` early.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.backends.common import JoinKey, MapRedBase
    from dumbo.core import Job, Program, itermap, itermapred, iterreduce, main, run
    from dumbo.decor import opt, primary, secondary
    from dumbo.errors import EncodingError, Error
    from dumbo.lib import (
        JoinCombiner,
        JoinMapper,
        JoinReducer,
        MultiMapper,
        PrimaryMapper,
        SecondaryMapper,
        identitymapper,
        identityreducer,
        nlargestcombiner,
        nlargestreducer,
        nsmallestcombiner,
        nsmallestreducer,
        statscombiner,
        statsreducer,
        sumreducer,
        sumsreducer,
    )  # fmt: skip
    from dumbo.reporting import Counter, incrcounter, setstatus
    from dumbo.results import load_side_result, read, save_side_result
    from dumbo.util import Options, dumpcode, dumptext, loadcode, loadtext

__all__ = [
    "Counter", "EncodingError", "Error", "Job", "JoinCombiner", "JoinKey", "JoinMapper", "JoinReducer",
    "MapRedBase", "MultiMapper", "Options", "PrimaryMapper", "Program", "SecondaryMapper", "dumpcode",
    "dumptext", "identitymapper", "identityreducer", "incrcounter", "itermap", "itermapred", "iterreduce",
    "load_side_result", "loadcode", "loadtext", "main", "nlargestcombiner", "nlargestreducer",
    "nsmallestcombiner", "nsmallestreducer", "opt", "primary", "read", "run", "save_side_result", "secondary",
    "setstatus", "statscombiner", "statsreducer", "sumreducer", "sumsreducer",
]  # fmt: skip
_HOMES = ("errors", "reporting", "util", "backends.common", "core", "lib", "decor", "results")
_MODULES = ("backends", "cmd", "core", "decor", "lib", "mapredtest", "util")

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in _MODULES:
            __import__(f"dumbo.{name}")
            return globals()[name]
        for home in _HOMES if name in __all__ else ():
            found = vars(__import__(f"dumbo.{home}", fromlist=["*"])).get(name)
            if found is not None:
                globals()[name] = found
                return found
        raise AttributeError(f"module 'dumbo' has no attribute {name!r}")

    def __dir__():
        return [*__all__, *_MODULES]
