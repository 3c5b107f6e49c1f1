"""Builds the guests, and starts servers and GDB. TERCET names the command."""
import functools
import os
import re
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

TERCET = os.path.abspath(os.environ["TERCET"])
HERE = Path(__file__).resolve().parent
FOLDER = tempfile.TemporaryDirectory()
COMPILERS = {
    "sparc32plus": ["sparc64-linux-gnu-gcc", "-m32"],
    "sparc64": ["sparc64-linux-gnu-gcc"],
    "i386": ["i686-linux-gnu-gcc"],
    "x86_64": ["x86_64-linux-gnu-gcc"],
}
TIMEOUT = 60

# A GDB that crashes must leave no core file among the sources.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@functools.cache
def program(target):
    path = f"{FOLDER.name}/{target}"
    if target == "leon3":
        return str(Path(TERCET).parent / "roms/hello.elf")
    if target == "leon3-bare":
        subprocess.run([HERE / "../../roms/boot/cc", "-O0", HERE / "bare.c", "-o", path], check=True)
        return path
    if target == "sparc":
        subprocess.run(["sparc64-linux-gnu-gcc", "-m32", "-mcpu=v8", "-g", "-fno-pie", "-static", "-nostdlib",
                        HERE.parent / "guests/v8_start.S", HERE / "bare.c", "-o", path], check=True)
        return path
    compiler = [*COMPILERS[target], "-g", "-pthread"]
    subprocess.run([*compiler, "-shared", "-fPIC", HERE / "library.c", "-o", f"{path}.so"], check=True)
    subprocess.run([*compiler, "-fPIE", "-pie", HERE / "program.c", f"{path}.so", "-o", path], check=True)
    return path


def gdb_command(script, *arguments):
    commands = [word for line in script.strip().splitlines() for word in ("-ex", line.strip())]
    settings = ["-iex", "set debug-file-directory", "-iex", "set auto-load off", "-iex", "set width 0"]
    return ["gdb-multiarch", "-nx", "-batch", *settings, *commands, *arguments]


def gdb(script, *arguments):
    text = subprocess.run(gdb_command(script, *arguments), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, errors="replace", timeout=TIMEOUT).stdout
    return re.sub(r"^Reading .* from remote target...\n", "", text, flags=re.MULTILINE)


class Server:
    def __init__(self, test, target, *arguments, where="0"):
        self.program = program(target)
        run = [TERCET, "run", *(["--board", "leon3"] if target.startswith("leon3") else [])]
        self.process = subprocess.Popen([*run, "--gdb", where, self.program, *arguments], text=True,
                                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        test.addCleanup(self.process.communicate)
        test.addCleanup(self.process.kill)
        self.address = self.await_waiting()

    def await_waiting(self):
        line = self.process.stderr.readline()
        assert "waiting for GDB: target remote " in line, line
        return line.split()[-1]

    def gdb(self, script):
        return gdb(f"target remote {self.address}\n{script.strip()}", self.program)

    def status(self):
        return self.process.wait(TIMEOUT)


class Case(unittest.TestCase):
    def expect(self, text, *patterns):
        """Each pattern matches after the one before."""
        at = 0
        for pattern in patterns:
            match = re.compile(pattern, re.MULTILINE).search(text, at)
            self.assertTrue(match, f"no {pattern!r} after character {at} of:\n{text}")
            at = match.end()
