"""Spares a small job the second that Hadoop sleeps before a task's commit.

A task tells the master that it wants to commit, and at once asks whether it may. Inside the master's own JVM
the question often overtakes the news, and the task then sleeps for a second that no setting shortens. Only
rival attempts need that permission, and without speculation there are none. So the job gets this committer,
assembled here because neither the user's machine nor the gateway need have a Java compiler:

    public class EarlyCommitter extends org.apache.hadoop.mapred.FileOutputCommitter {
        public boolean needsTaskCommit(TaskAttemptContext context) { commitTask(context); return false; }
    }
"""

from __future__ import annotations

import shutil
import zipfile
from struct import pack

COMMITTER = "mapred.output.committer.class"
STREAMING_JAR = "stream.shipped.hadoopstreaming"
_CLASS = "mrctl/EarlyCommitter"
_PARENT = "org/apache/hadoop/mapred/FileOutputCommitter"
_CONTEXT = "Lorg/apache/hadoop/mapred/TaskAttemptContext;"
# From chapters 4 and 6 of the JVM specification.
_MAGIC, _JAVA_8, _PUBLIC, _SUPER = 0xCAFEBABE, 52, 0x01, 0x20
_UTF8, _CLASS_REF, _METHOD_REF, _NAME_AND_TYPE = 1, 7, 10, 12
_THIS, _ARGUMENT, _FALSE, _CALL_PARENT = b"\x2a", b"\x2b", b"\x03", b"\xb7"
_RETURN, _RETURN_VALUE = b"\xb1", b"\xac"


def early_commit(streaming_jar: str, new_jar: str) -> dict[str, str]:
    """Write the streaming jar with the class added. Returns the settings that put it to use."""
    shutil.copyfile(streaming_jar, new_jar)
    with zipfile.ZipFile(new_jar, "a") as jar:
        jar.writestr(f"{_CLASS}.class", _class_file())
    return {
        STREAMING_JAR: new_jar,
        COMMITTER: _CLASS.replace("/", "."),
        # As in uber mode, which Hadoop may yet decline.
        "mapreduce.map.speculative": "false",
        "mapreduce.reduce.speculative": "false",
    }


def _class_file() -> bytes:
    pool: list[bytes] = []

    def constant(tag: int, *parts: bytes) -> bytes:
        pool.append(bytes([tag]) + b"".join(parts))
        return pack(">H", len(pool))

    def text(value: str) -> bytes:
        return constant(_UTF8, pack(">H", len(value)), value.encode())

    def call_parent(name: str, signature: str) -> bytes:
        return _CALL_PARENT + constant(
            _METHOD_REF, parent, constant(_NAME_AND_TYPE, text(name), text(signature))
        )

    def method(name: str, signature: str, code: bytes) -> bytes:
        body = (
            pack(">HHI", 2, 2, len(code)) + code + pack(">HH", 0, 0)
        )  # stack, locals; no handlers or extras
        head = pack(">H", _PUBLIC) + text(name) + text(signature)
        return head + pack(">H", 1) + text("Code") + pack(">I", len(body)) + body

    own, parent = constant(_CLASS_REF, text(_CLASS)), constant(_CLASS_REF, text(_PARENT))
    commit = _THIS + _ARGUMENT + call_parent("commitTask", f"({_CONTEXT})V")
    methods = [
        method("<init>", "()V", _THIS + call_parent("<init>", "()V") + _RETURN),
        method("needsTaskCommit", f"({_CONTEXT})Z", commit + _FALSE + _RETURN_VALUE),
    ]
    return b"".join([
        pack(">IHHH", _MAGIC, 0, _JAVA_8, len(pool) + 1), *pool,
        pack(">H", _PUBLIC | _SUPER), own, parent,
        pack(">HHH", 0, 0, len(methods)), *methods,  # no interfaces, no fields
        pack(">H", 0),
    ])  # fmt: skip
