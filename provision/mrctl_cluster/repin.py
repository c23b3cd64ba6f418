"""For maintainers: rewrite jars.txt from Maven's view of Hadoop. Run `python -m mrctl_cluster.repin`."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from mrctl_cluster.distribution import PINS, VERSION

_WITH_DEPENDENCIES = (
    *("common", "hdfs", "hdfs-client", "yarn-client"),
    *(f"yarn-server-{name}" for name in ("resourcemanager", "nodemanager", "web-proxy", "timelineservice")),
    *(f"mapreduce-client-{name}" for name in ("core", "app", "hs", "jobclient", "shuffle")),
)
_ALONE = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"


def _dependency(name: str, version: str = VERSION, more: str = "") -> str:
    return (
        f"<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-{name}</artifactId>"
        f"<version>{version}</version>{more}</dependency>"
    )


def _pin(listed: str) -> str:
    group, artifact, _, *classifier, version, _, path = listed.split(" -- ")[0].strip().split(":")
    purl = f"pkg:maven/{group}/{artifact}@{version}" + "".join(f"?classifier={each}" for each in classifier)
    return f"{purl} {hashlib.sha256(Path(path).read_bytes()).hexdigest()}\n"


def main() -> None:
    dependencies = [
        *map(_dependency, _WITH_DEPENDENCIES),
        _dependency("streaming", "3.4.2", _ALONE),
        _dependency("hdfs", more=f"<classifier>tests</classifier>{_ALONE}"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>mrctl</groupId><artifactId>pins</artifactId>"
            f"<version>1</version><dependencies>{''.join(dependencies)}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list"]
        subprocess.run(["mvn", "--batch-mode", "-q", "dependency:list", *options], cwd=folder, check=True)
        listed = Path(folder, "list").read_text().splitlines()
    # Nodes run Linux, so the native code for macOS stays out.
    PINS.write_text("".join(sorted(_pin(line) for line in listed if ":jar:" in line and ":osx-" not in line)))


if __name__ == "__main__":
    main()
