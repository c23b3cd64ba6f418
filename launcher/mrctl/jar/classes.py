"""What a jar's class files say, read without Java: where it starts, and whether its tasks may share a JVM."""

from __future__ import annotations

import io
import re
import struct
import zipfile
import zlib
from difflib import get_close_matches
from typing import NamedTuple

from mrctl_cluster.errors import UsageError

_MAX_READ = 500  # classes; a jar with more has its libraries inside
_STATIC, _FINAL, _SYNTHETIC, _ENUM = 0x8, 0x10, 0x1000, 0x4000
_UTF8, _LONG, _DOUBLE = 1, 5, 6
_TAGS_BY_BYTES = {2: (7, 8, 16, 19, 20), 3: (15,), 4: (3, 4, 9, 10, 11, 12, 17, 18), 8: (_LONG, _DOUBLE)}
_CONSTANT_BYTES = {tag: size for size, tags in _TAGS_BY_BYTES.items() for tag in tags}
_MAIN = ("main", "([Ljava/lang/String;)V")
# What a `static final` field may hold and carry nothing from task to task. A Writable is set before each use.
_STATELESS = re.compile(
    r"[A-Z]|Ljava/(lang/(String|Integer|Long|Double)|util/regex/Pattern|nio/charset/Charset);"
    r"|Lorg/apache/hadoop/(io/(Text|(Int|Long|Float|Double|Null)Writable)|fs/Path);|L.*/Log(ger)?;"
)
_CLASS_FILE = re.compile(r"(.*/)?[^./][^/]*\.class")  # macOS adds ._NAME.class, which is none
_PROPERTY = re.compile(r"(mapred(uce)?|yarn)\.[\w.-]+")


class Member(NamedTuple):
    flags: int
    name: str
    type: str


class ClassFile(NamedTuple):
    texts: list[str]
    fields: list[Member]
    methods: list[Member]

    @property
    def has_main(self) -> bool:
        return any(method.flags & _STATIC and method[1:] == _MAIN for method in self.methods)

    @property
    def has_static_state(self) -> bool:
        return any(
            not (field.flags & _FINAL and _STATELESS.fullmatch(field.type))
            for field in self.fields
            if field.flags & _STATIC and not field.flags & (_SYNTHETIC | _ENUM)
        )


class Program(NamedTuple):
    main_class: str
    stateless: bool  # no task could see what an earlier one left in the JVM
    properties: tuple[str, ...]  # Hadoop's that it names, and so may set


def inspect_jar(path: str, shown: str, chosen: str | None, *, has_libraries: bool) -> Program:
    """With `has_libraries`, the class may lie in another jar."""
    try:
        with zipfile.ZipFile(path) as jar:
            entries = {_class_name(name): name for name in jar.namelist() if _CLASS_FILE.fullmatch(name)}
            whole = len(entries) <= _MAX_READ and not any(map(is_library, jar.namelist()))
            read = list(entries) if len(entries) <= _MAX_READ else []
            classes = {name: parse_class(jar.read(entries[name])) for name in read}
            main_class = _class_name(chosen) if chosen else _manifest_class(jar)
    except (zipfile.BadZipFile, zlib.error, struct.error, LookupError) as error:
        raise UsageError(
            f"{shown} is no jar, or a damaged one",
            next_step="build it: javac -cp HADOOP_JARS *.java && jar cf job.jar *.class",
        ) from error
    mains = sorted(name for name, found in classes.items() if found.has_main)
    choices = f"choose one with --class: {', '.join(mains[:10])}" if mains else "name one with --class"
    if not main_class:
        if len(mains) != 1:
            count = "several classes" if mains else "no class"
            what = f"has {count} with a main method" if read or not entries else "is large"
            raise UsageError(f"{shown} {what}, and its manifest names none", next_step=choices)
        [main_class] = mains
    elif main_class not in entries:
        alike = [name for name in entries if name.endswith(f".{main_class}")]
        if len(alike) == 1:
            [main_class] = alike
        elif not (has_libraries or (entries and not whole and read)):
            near = alike or get_close_matches(main_class, mains or entries, 1, 0.8)
            raise UsageError(
                f"{shown} holds no class {main_class}",
                next_step=f"did you mean --class {' or '.join(near)}?" if near else choices,
            )
    texts = {text for found in classes.values() for text in found.texts}
    return Program(
        main_class,
        whole and not has_libraries and not any(found.has_static_state for found in classes.values()),
        tuple(sorted(filter(_PROPERTY.fullmatch, texts))),
    )


def is_library(entry: str) -> bool:
    """Hadoop puts these on the class path too."""
    return bool(re.fullmatch(r"lib/[^/]+\.jar|classes/.*[^/]", entry))


def parse_class(data: bytes) -> ClassFile:
    """Chapter 4 of the Java Virtual Machine Specification has the format."""
    stream = io.BytesIO(data)

    def take(form: str) -> tuple[int, ...]:
        return struct.unpack(f">{form}", stream.read(struct.calcsize(f">{form}")))

    def members() -> list[Member]:
        found = []
        for _ in range(*take("H")):
            flags, name, kind, attributes = take("4H")
            found.append(Member(flags, texts[name], texts[kind]))
            for _ in range(attributes):
                stream.seek(take("HI")[1], io.SEEK_CUR)
        return found

    texts = [""]
    constants = take("IHHH")[3]
    while len(texts) < constants:
        [tag] = take("B")
        content = stream.read(take("H")[0] if tag == _UTF8 else _CONSTANT_BYTES[tag])
        texts += ["", ""] if tag in (_LONG, _DOUBLE) else [content.decode(errors="replace") * (tag == _UTF8)]
    stream.seek(2 * take("4H")[3], io.SEEK_CUR)  # its flags, name, parent and interfaces
    return ClassFile(texts, members(), members())


def _class_name(text: str) -> str:
    return re.sub(r"^classes/|\.(class|java)$", "", text).replace("/", ".")


def _manifest_class(jar: zipfile.ZipFile) -> str:
    name = "META-INF/MANIFEST.MF"
    manifest = jar.read(name) if name in jar.namelist() else b""
    unfolded = re.sub(rb"(\r\n|\r|\n) ", b"", manifest).decode(errors="replace")
    found = re.search(r"(?im)^Main-Class: *(\S+)", unfolded)
    return found[1].replace("/", ".") if found else ""
