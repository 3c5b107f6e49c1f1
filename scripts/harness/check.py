"""One run of an outside program, and how it is judged."""
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.tools import BuildError, Words


@dataclass(frozen=True)
class Check:
    name: str
    build: Callable[[str], Path]  # gives the program for a target
    arguments: Words = ()
    like_host: bytes | None = None  # a pattern: what matches it in the output must be as from the host's own build
    may_not_build: bool = False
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

    def failure(self, command: Words) -> str | None:
        fault, output = self.run(command)
        if fault or self.like_host is None:
            return fault
        fault, reference = self.run([self.build("host")])
        wanted = re.findall(self.like_host, reference)
        if fault or not any(wanted):
            raise BuildError(f"{self.name} does not work on the host: {fault or 'no output to compare'}")
        return None if re.findall(self.like_host, output) == wanted else "the output differs from the host's"
