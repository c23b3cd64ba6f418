"""The bare Debian system that every lab host starts from."""

import functools
import hashlib
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from tests.lab.shell import LabError, run

CACHE = Path("/var/cache/mrctl-lab")
RELEASES = ("bookworm", "trixie")  # Debian 12 and 13
RELAY_PORT = 3142
PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,sudo,python3,python3-apt,iproute2"


@functools.cache
def apt_mirror() -> str:
    """The Debian mirror that this machine uses."""
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not found:
        raise LabError("apt knows no Debian mirror: the lab needs Debian, and `apt-get update` first")
    mirror = found[0]
    if mirror.startswith("mirror+file:"):  # a list of mirrors, as on Debian's cloud images
        mirror = Path(mirror.removeprefix("mirror+file:")).read_text().split()[0]
    return mirror.replace("https:", "http:", 1)  # the relay carries plain HTTP; apt checks signatures


def mirror_socket() -> str:
    """The mirror, as socat names it."""
    mirror = urlsplit(apt_mirror())
    return f"TCP:{mirror.hostname}:{mirror.port or 80}"


def apt_conf(relay_address: str) -> str:
    return f'Acquire::http::Proxy::{urlsplit(apt_mirror()).hostname} "http://{relay_address}:{RELAY_PORT}";\n'


def base_image(release: str) -> Path:
    """Built on first use, which takes about a minute."""
    if release not in RELEASES:
        raise LabError(f"the lab has no release {release}; it has: {', '.join(RELEASES)}")
    image = CACHE / f"{release}-{hashlib.sha256(PACKAGES.encode()).hexdigest()[:8]}"
    if not image.exists():
        draft = image.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        # The hosts are thrown away, so dpkg need not wait for the disk.
        (draft / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
        (draft / "etc/dpkg/dpkg.cfg.d/lab").write_text("force-unsafe-io\n")
        run("debootstrap", "--variant=minbase", f"--include={PACKAGES}", release, draft, apt_mirror())
        _remove_identity(draft)
        draft.rename(image)
    return image


def _remove_identity(root: Path) -> None:
    for path in [*root.glob("etc/ssh/ssh_host_*"), root / "var/lib/dbus/machine-id"]:
        path.unlink(missing_ok=True)
    for name in ("machine-id", "resolv.conf"):
        (root / "etc" / name).write_text("")
