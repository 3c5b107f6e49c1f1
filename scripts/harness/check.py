"""One run of an outside program, and how it is judged."""
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.tools import BuildError, Words, is_x86

EVERYTHING = rb"(?s).+"


@dataclass(frozen=True)
class Check:
    name: str
    build: Callable[[str], Path]  # gives the program for a target
    arguments: Words = ()
    like_host: bytes | None = None  # a pattern: what matches it in the output must be as from the host's own build
    may_not_suit: bool = False  # it may not build, or fail on the hardware too
    may_skip: bool = True  # it may find that the processor lacks a feature
    seconds: int = 1200

    def run(self, command: Words) -> tuple[str | None, bytes]:
        """Gives what went wrong, if anything, and the output."""
        with tempfile.TemporaryDirectory() as folder:
            try:
                done = subprocess.run([*command, *self.arguments], cwd=folder, stdin=subprocess.DEVNULL,
                                      capture_output=True, timeout=self.seconds)
            except subprocess.TimeoutExpired:
                return f"still running after {self.seconds} s", b""
        if done.returncode:
            last_words = (done.stdout[-300:] + done.stderr[:300]).decode(errors="replace")
            return f"status {done.returncode}\n{last_words}".strip(), done.stdout
        return None, done.stdout

    def judge(self, emulator: Words, program: Path, target: str) -> tuple[str, str | None]:
        """Gives the verdict, and for a failure what went wrong."""
        fault, output = self.run([*emulator, program])
        if fault and self.may_not_suit and is_x86(target) and self.run([program])[0]:
            return "unfit for the hardware", None
        if not fault and not self.may_skip and output.endswith(b"SKIPPED\n"):
            fault = "it finds a feature missing"
        if not fault and self.like_host:
            fault = self.difference(self.like_host, output, program if is_x86(target) else self.build("host"))
        return "failed" if fault else "skipped" if output.endswith(b"SKIPPED\n") else "passed", fault

    def difference(self, pattern: bytes, output: bytes, native: Path) -> str | None:
        fault, reference = self.run([native])
        wanted = re.findall(pattern, reference)
        if fault or not any(wanted):
            raise BuildError(f"{self.name} does not work on the host: {fault or 'no output to compare'}")
        return None if re.findall(pattern, output) == wanted else "the output differs from the host's"
