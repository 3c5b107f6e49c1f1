"""piglit's OpenCL tests, run unmodified through the driver."""
import fnmatch
import functools
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.piglit import execution_tests, root

SECONDS = 300
# A file that asks for one of these is not meant for this device.
LACKING = re.compile(r"require_device_extensions:.*(fp64|fp16|int64|global_int32)|clc_version_min: *20")

# The tests that are left out, by the reason.
LEFT_OUT = {
    "LLVM cannot compile it": """
        builtin-*-mad_hi-* builtin-float-fract-* builtin-float-modf-* builtin-float-isfinite-* builtin-float-isinf-*
        builtin-float-isnormal-* builtin-shuffle-* vload-*long-global vload-*char-local
        vstore-*long-private atomic_*-global-return i32-stack-array""",
    "it needs calls, a stack or a later chip": """
        calls calls-* tail-calls realign-stack amdgcn-callee-saved-registers call-clobbers-amdgcn""",
    "it needs images": "image-* sampler cl-api-enqueue-fill-image cl-api-get-image-info",
    "LLVM gives a global atomic a byte address for a word's index": "atomic_*-global",
    "LLVM's vload of narrow values is wrong": """
        vload-*char-global vload-*short-global vload-*char-private vload-*short-private vload_half-float-private""",
    "it is meant to be skipped": "program-tester-check-local-size-test-should-skip",
    "it wants doubles or printf": "cl-api-get-device-info vector-data-types printf",
    "its sub-buffer is misaligned": "cl-custom-use-sub-buffer-in-kernel",
    "the package lacks its header": "include-directories",
    "the loader takes a null platform for its first": "cl-api-get-extension-function-address-for-platform",
}
LEFT_OUT_ON_CAYMAN = {
    "LLVM overflows the length of a clause": "builtin-float-sin-* builtin-float-cos-* builtin-float-sincos-*",
}


def is_left_out(test: Path, chip: str) -> bool:
    groups = [*LEFT_OUT.values(), *(LEFT_OUT_ON_CAYMAN.values() if chip == "cayman" else ())]
    return any(fnmatch.fnmatch(test.stem, pattern) for group in groups for pattern in group.split())


def tests(chip: str) -> list[Path]:
    """Host programs, and files for cl-program-tester."""
    programs = [program for pattern in ("cl-api-*", "cl-custom-*", "cl-program-*")
                for program in sorted((root() / "bin").glob(pattern)) if program.name != "cl-program-tester"]
    files = [*sorted((root() / "tests/cl/program/build").rglob("*.cl")), *(root() / name for name in execution_tests())]
    files = [file for file in files if not LACKING.search(file.read_text(errors="replace"))]
    return [test for test in programs + files if not is_left_out(test, chip)]


def judge(test: Path, environment: dict[str, str]) -> str:
    command = [root() / "bin/cl-program-tester", test] if test.suffix else [test]
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=SECONDS)
        if done.returncode == 0 and '"result": "pass"' in done.stdout:
            return "passed"
        fault = f"status {done.returncode}\n{done.stderr[:300]}".strip()
    except subprocess.TimeoutExpired:
        fault = f"still running after {SECONDS} s"
    print(f"FAIL {environment['TERCET_ENGINE']} {test}: {fault}", flush=True)
    return "failed"


def run(icd: Path, chip: str, engine: str, match: str) -> Counter[str]:
    if not icd.is_file():
        sys.exit(f"{icd} does not exist: build it with scripts/build")
    environment = {**os.environ, "OCL_ICD_VENDORS": str(icd.resolve()), "LD_LIBRARY_PATH": str(root() / "lib"),
                   "TERCET_GPU": chip, "TERCET_ENGINE": engine}
    chosen = [test for test in tests(chip) if match in test.name]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return Counter(pool.map(functools.partial(judge, environment=environment), chosen))
