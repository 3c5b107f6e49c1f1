"""A million random snippets on each architecture, in a build of its own with ASan and UBSan."""
import os
import subprocess
from collections import Counter

from harness.tools import ROOT, call

ARCHITECTURES = ("sparc", "sparc32plus", "sparc64", "i386", "x86_64", "r600", "r700", "evergreen", "cayman")
COUNT = 1_000_000
FLAGS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"


def run(architecture: str) -> Counter[str]:
    build = ROOT / "build"
    sanitized = build / "sanitized"
    call(["bash", "-c", 'source "$1"; build_for_tests generate_snippets', "bash", ROOT / "scripts/common.bash"])
    call(["cmake", "-S", ROOT, "-B", sanitized, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_C_FLAGS={FLAGS}"])
    call(["cmake", "--build", sanitized, "--target", "tercet"])
    # A sanitizer's own status would be 1, which is also that of a case that fails.
    environment = {**os.environ, "ASAN_OPTIONS": "exitcode=99:malloc_context_size=0:quarantine_size_mb=8",
                   "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}
    done = subprocess.run([ROOT / "tests/snippets/run", sanitized / "tercet", build / "tests/generate_snippets",
                           str(COUNT), architecture], env=environment)
    return Counter(["failed" if done.returncode else "passed"])
