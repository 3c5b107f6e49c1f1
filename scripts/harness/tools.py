"""Compilers, emulators and the cache of what they build."""
import argparse
import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tercet"
TARGETS = ("sparc32plus", "sparc64", "i386", "x86_64")
TRIPLES = {"sparc32plus": "sparc64-linux-gnu", "sparc64": "sparc64-linux-gnu", "i386": "i686-linux-gnu",
           "x86_64": "x86_64-linux-gnu"}
ENGINES = ("auto", "interp", "jit", "lockstep")
COMPILERS = {**{target: f"{triple}-{{}}" for target, triple in TRIPLES.items()},
             "sparc32plus": "sparc64-linux-gnu-{} -m32", "host": "{}"}

Words = Sequence[str | Path]


class BuildError(Exception):
    """A command that prepares a guest has failed."""


def is_x86(target: str) -> bool:
    return target in ("i386", "x86_64")


def call(command: Words, folder: Path | None = None, output: int = subprocess.PIPE) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE,
                          text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"{shlex.join(map(str, command))[:300]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def install_packages(*packages: str) -> None:
    script = 'source "$1"; install_packages "${@:2}"'
    if subprocess.run(["bash", "-c", script, "bash", ROOT / "scripts/common.bash", *packages]).returncode:
        sys.exit(f"cannot install {' '.join(packages)}")


def compile_program(name: str, target: str, arguments: Words, headers: Sequence[Path] = ()) -> Path:
    """Builds a program, unless the cache has one from the same options, sources and headers."""
    digest = hashlib.sha256()
    for word in *arguments, *headers:
        digest.update(word.read_bytes() if isinstance(word, Path) else word.encode())
    program = CACHE / target / f"{name}-{digest.hexdigest()[:8]}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        driver = "g++" if any(str(word).endswith(".cc") for word in arguments) else "gcc"
        unfinished = f"{program}.{os.getpid()}"
        call([*COMPILERS[target].format(driver).split(), "-w", *arguments, "-o", unfinished])
        os.replace(unfinished, program)
    return program


def add_emulator_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-t", "--target", action="append", choices=TARGETS, help="default: all")
    parser.add_argument("-e", "--engine", action="append", choices=ENGINES)
    parser.add_argument("--tercet", type=Path, default=ROOT / "build/tercet", help="default: build/tercet")


def tercet_command(tercet: Path, engine: str) -> list[str]:
    if not tercet.is_file():
        sys.exit(f"{tercet} does not exist: build it with scripts/build, or name it with --tercet")
    return [str(tercet.resolve()), "run", "--engine", engine]
