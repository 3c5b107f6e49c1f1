"""Fetches the sources of outside tests from the system's own Debian mirror, without changing apt's set-up."""
import functools
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.tools import CACHE, BuildError, call


def prepared(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `fill` makes once. One that was left unfinished is made again."""
    folder = CACHE / name
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        (folder / ".complete").touch()
    return folder


@functools.cache
def private_apt() -> list[str]:
    """An apt-get that has its own lists, with source packages among them."""
    folder = CACHE / "apt"
    for part in "lists/partial", "cache/archives/partial", "empty":
        (folder / part).mkdir(parents=True, exist_ok=True)
    mirrors = call(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian",
                    "Component: main", "Identifier: Packages"]).splitlines()
    if not mirrors:
        raise BuildError("apt knows no Debian mirror: run 'apt-get update' first")
    key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
    (folder / "sources.list").write_text(
        "".join(f"{kind} {key} {mirror} main\n" for mirror in sorted(set(mirrors)) for kind in ("deb", "deb-src")))
    settings = {"Etc::sourcelist": "sources.list", "Etc::sourceparts": "empty", "State::lists": "lists",
                "Cache": "cache"}
    command = ["apt-get", "-qq", *(f"-oDir::{name}={folder / part}" for name, part in settings.items())]
    call([*command, "update"])
    return command


def source_package(name: str) -> Path:
    """The unpacked tree of a source package."""
    def fill(folder: Path) -> None:
        call([*private_apt(), "source", "--download-only", name], folder)
        call(["dpkg-source", "--extract", next(folder.glob("*.dsc")), "tree"], folder)

    return prepared(f"sources/{name}", fill) / "tree"


def packaged_tarball(package: str, tarball: str, *members: str) -> Path:
    """Parts of a source tarball that a binary package ships, as gcc-12-source does."""
    def fill(folder: Path) -> None:
        call([*private_apt(), "download", package], folder)
        deb = next(folder.glob("*.deb"))
        call(["dpkg-deb", "--extract", deb, "package"], folder)
        call(["tar", "xf", next(folder.glob(f"package/usr/src/*/{tarball}")), "--strip-components=1", "--wildcards",
              *(f"*/{member}" for member in members)], folder)
        shutil.rmtree(folder / "package")
        deb.unlink()

    return prepared(f"sources/{package}-{hashlib.sha256(repr(members).encode()).hexdigest()[:8]}", fill)
