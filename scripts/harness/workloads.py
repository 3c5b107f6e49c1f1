"""The programs that the benchmarks run, and how one is timed."""
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from . import tools

BENCH = tools.ROOT / "bench"
WORKLOADS = {source.stem: source for source in sorted(BENCH.glob("workloads/*.c*"))}
PACKAGES = ("qemu-user", "g++-multilib-sparc64-linux-gnu", "g++-i686-linux-gnu", "g++", "libstb-dev", "libxxhash-dev",
            "duktape-dev")


class Run(NamedTuple):
    cpu: float
    wall: float
    output: bytes
    status: int


def build(name: str, target: str, *options: str) -> Path:
    return tools.compile_program(f"bench/{name}", target, [
        "-static", "-O2", *options, "-idirafter", "/usr/include", "-I/usr/share/duktape", WORKLOADS[name], "-lm"
    ], sorted(BENCH.glob("workloads/*.h")))


def measure(command: tools.Words, **variables: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, **variables}) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, output, status)


def cpu_time(command: tools.Words) -> float:
    """For a command whose output does not matter."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    tools.call(command, output=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_memory(command: tools.Words) -> float:
    """In MiB. A child of this script would count the script's own memory, so GNU time starts the command."""
    done = subprocess.run(["time", "--format=%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) / 1024
