"""The benchmarks' wider set: other people's programs, and the kinds of work that a translator finds hard."""
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import installed, programs, tools
from .check import EVERYTHING
from .debian import prepared
from .workloads import BENCH

PACKAGES = ("dpkg-dev", "tcl", "gcc", "luajit", "nodejs")
NATIVE = ("x86_64",)  # for the machine's own programs
SAMPLE_SIZE = 3 << 20

# QEMU leaves a program that its guest starts to the host, so there $EMULATOR starts it.
SHELL = r"""
for i in {1..300}; do sum=$(echo $((${sum:-0} * 31 % 1009 + i))); done
for i in {1..20}; do
    echo "$sum $i" | $EMULATOR /usr/bin/sed 's/ /+/' | $EMULATOR /usr/bin/tr 0-9 a-j
    $EMULATOR /usr/bin/basename /a/b/$i
done
"""
PYTHON = r"""
import ast, collections, difflib, inspect, json, re
text = inspect.getsource(difflib)
tree = ast.parse(text)
print(json.dumps(collections.Counter(type(node).__name__ for node in ast.walk(tree)), indent=1))
print(collections.Counter(re.findall(r"\w+", text.lower())).most_common(20))
print(difflib.SequenceMatcher(None, text.split(), ast.unparse(tree).split()).ratio())
"""


class Program(NamedTuple):
    command: Callable[[str], tools.Words]  # builds it for a target
    targets: tuple[str, ...] = tools.TARGETS
    compared: bytes = EVERYTHING  # a pattern for what must be the same in each output


def sample() -> Path:
    """A text to compress."""
    def fill(folder: Path) -> None:
        (folder / "text").write_bytes(programs.sqlite_amalgamation().read_bytes()[:SAMPLE_SIZE])

    return prepared("sources/sample-text", fill) / "text"


def own(name: str, target: str) -> Path:
    return tools.compile_program(f"bench/{name}", target, ["-static", "-O2", BENCH / f"{name}.c", "-pthread"])


def machines(name: str, *arguments: str | Path) -> Program:
    return Program(lambda target: [installed.find(name, target), *arguments], NATIVE)


def cc1(source: str) -> Program:
    return Program(lambda target: [tools.call(["gcc", "-print-prog-name=cc1"]).strip(), "-quiet", "-O2", "-imultiarch",
                                   tools.TRIPLES[target], tools.ROOT / source, "-o", "-"], NATIVE)


PROGRAMS = {
    "lua": Program(lambda target: [programs.build_lua(target), programs.LUA_EXERCISE]),
    "sqlite": Program(lambda target: [programs.build_speedtest(target), "--size", "5", "--verify", "--memdb"],
                      compared=programs.SQLITE_HASH),
    "xz": Program(lambda target: [programs.build_xz(target), "-3", "--stdout", sample()]),
    "zstd": Program(lambda target: [programs.build_zstd(target), "-12", "--stdout", sample()]),
    "pcre": Program(lambda target: [programs.build_pcre(target)], programs.PCRE_TARGETS),
    "threads": Program(lambda target: [own("threads", target), "2"]),
    "files": Program(lambda target: [own("files", target)]),
    "python3-start": machines("python3", "-c", "print(6 * 7)"),
    "python3": machines("python3", "-c", PYTHON),
    "cc1-small": cc1("roms/mandelbrot.c"),
    "cc1": cc1("bench/workloads/png.c"),
    "shell": machines("bash", "-c", SHELL),
    "luajit": machines("luajit", "-e", installed.LUAJIT),
    "node": machines("node", "-e", installed.NODE),
}
