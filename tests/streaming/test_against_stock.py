"""The same arguments give the same files through `mrctl streaming` and through `hadoop jar` on the master."""

import gzip
import io
import shlex
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrctl.storage.session import Session
from tests.jobs.support import EXAMPLES, ok, write

LIB = "org.apache.hadoop.mapred.lib"
TEXT = b"\xef\xbb\xbfthe cat\r\nsat on\rthe \xff mat\n\nkey\tthe value\t\n" + b"a b c a\n" * 40 + b"no end"
ADDRESSES = b"".join(b"%d.%d.%d.x%d\n" % (n % 3, n % 5, n * 37 % 101, n) for n in range(100))
MAPPER = """#!/bin/sh
tr ' ' '\\n' | grep -a -v -x -F -f stop | awk '{ print $0 "\\t1" }'
printf '%s\\t1\\n' "$(cat pack/word)" "$GREETING" "$my_setting" "from$map_input_start"
"""


def packed(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


LOCAL_FILES = {
    "jobs/mapper.sh": MAPPER.encode(),
    "sum.awk": (EXAMPLES / "wordcount/reducer.awk").read_bytes(),
    "pack.tgz": packed("word", b"packed"),
    "job.xml": b"<configuration><property><name>my.setting</name>"
    b"<value>a b</value></property></configuration>",
}
JOBS = {
    "an old tutorial, with a combiner": (
        "-conf job.xml -archives pack.tgz#pack -file jobs/mapper.sh -mapper jobs/mapper.sh -file sum.awk "
        "-combiner 'awk -f sum.awk' -reducer 'awk -f sum.awk' -input 'ROOM/text/*' -cmdenv GREETING=hello "
        "-cacheFile hdfs://HOME/ROOM/stop.txt#stop -jobconf mapred.job.name='word count'",
        1,
    ),
    "key fields under old names, and Java classes": (
        f"-D mapred.output.key.comparator.class={LIB}.KeyFieldBasedComparator "
        "-D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=3 "
        "-Dmap.output.key.field.separator=. -D mapred.text.key.partitioner.options=-k1,2 "
        "-D mapred.text.key.comparator.options=-k3,3nr -D mapred.reduce.tasks=2 -input ROOM/addresses "
        f"-mapper /bin/cat -reducer {LIB}.IdentityReducer -partitioner {LIB}.KeyFieldBasedPartitioner",
        2,
    ),
    "aggregate, compressed": (
        "-D mapred.output.compress=true -input ROOM/addresses,ROOM/text/b.gz -reducer aggregate "
        """-mapper "awk -F. '{ print \\"LongValueSum:\\" length($0) \\"\\t\\" NF }'" """,
        1,
    ),
    "typed bytes": ("-input ROOM/text/a -io typedbytes -mapper cat -reducer cat", 1),
    "map-only, in containers": (
        "-D mapreduce.map.env=WHERE=own -input ROOM/text/a -reducer NONE "
        """-mapper "sh -c 'cat; echo $WHERE'" """,
        2,
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_the_bytes_are_stocks(job, on_cluster, cluster, room, tmp_path):
    line, parts = JOBS[job]
    args = shlex.split(line.replace("HOME", room.hdfs.home).replace("ROOM", room.name))
    room.put(
        {
            "text/a": TEXT,
            "text/b.gz": gzip.compress(b"the end\n"),
            "addresses": ADDRESSES,
            "stop.txt": b"on\n",
        }
    )
    write(tmp_path, LOCAL_FILES)
    files = io.BytesIO()
    with tarfile.open(fileobj=files, mode="w") as archive:
        for name in LOCAL_FILES:
            archive.add(tmp_path / name, name)
    stock = [cluster.hadoop_command, "jar", cluster.streaming_jar, *args, "-output", f"{room.name}/stock"]
    in_a_folder = 'cd "$(mktemp -d)" && trap \'rm -r "$PWD"\' EXIT && tar -xf - && "$@"'

    with Session(cluster) as session, ThreadPoolExecutor() as pool:
        theirs = pool.submit(
            session.gateway.run, ["sh", "-c", in_a_folder, "sh", *stock], stdin=[files.getvalue()]
        )
        ok(on_cluster("streaming", *args, "-output", f"{room.name}/ours"))
        assert theirs.result().status == 0, theirs.result().stderr

    expected = room.files("stock")
    assert room.files("ours") == expected
    assert len([content for content in expected.values() if content]) == parts
