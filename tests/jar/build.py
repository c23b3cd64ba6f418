"""Jars, compiled on the lab's master against its own Hadoop."""

import base64
import io
import tarfile

_BUILD = (
    "set -e; cd $(mktemp -d); trap 'rm -r \"$PWD\"' EXIT; base64 -d | tar x; mkdir classes; "
    'javac -J-XX:TieredStopAtLevel=1 -proc:none -cp "$(hadoop classpath)" -d classes *.java; '
    "jar cM -C classes . | base64"
)


def compile_jar(master, sources):
    """Returns the bytes of a jar without a manifest."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for source in sources:
            archive.add(source, source.name)
    return base64.b64decode(master.ssh(_BUILD, input=base64.b64encode(packed.getvalue()).decode()).stdout)
