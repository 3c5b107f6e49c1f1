"""The OpenCL part of Debian's piglit."""
import functools
from pathlib import Path

from harness.debian import prepared, private_apt
from harness.tools import call

CHIPS = ("cypress", "cayman")
# The whole package would take 2 GB.
UNPACK = ("dpkg-deb --fsys-tarfile *.deb | tar x --strip-components=5 --wildcards '*/piglit/tests/cl' "
          "'*/piglit/generated_tests/cl' '*/piglit/lib' '*/piglit/bin/cl-*' && rm *.deb")


@functools.cache
def root() -> Path:
    """It holds bin, lib, tests and generated_tests."""
    def fill(folder: Path) -> None:
        call([*private_apt(), "download", "piglit"], folder)
        call(["bash", "-o", "pipefail", "-c", UNPACK], folder)

    return prepared("sources/piglit", fill)


def execution_tests() -> list[str]:
    """Their paths from the root."""
    return sorted(str(path.relative_to(root())) for folder in ("tests/cl/program/execute", "generated_tests/cl")
                  for path in (root() / folder).rglob("*") if path.suffix in (".cl", ".program_test"))
