"""The disassembler, the assembler and the static findings, on all that LLVM can compile of piglit."""
import os
import re
import shlex
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from harness import piglit, r600_listing
from harness.tools import CACHE

COMPILE_SECONDS = 20  # a few of the shuffle tests would take minutes


def setting(text: str, name: str) -> str:
    found = re.search(rf"^\s*{name}\s*:([^#\n]*)", text, re.MULTILINE)
    return found[1].strip() if found else ""


def compiled(name: str, chip: str) -> Path | None:
    """The stem of the object and of its text, or None if LLVM cannot make them. The cache remembers both."""
    test, stem = piglit.root() / name, CACHE / "r600" / chip / name.replace("/", "-")
    outcome = Path(f"{stem}.outcome")
    if not outcome.exists():
        text = test.read_text(errors="replace")
        source = test.with_name(setting(text, "program_source_file") or test.name)
        commands = r600_listing.compile_commands(source, chip, shlex.split(setting(text, "build_options")), stem)
        stem.parent.mkdir(parents=True, exist_ok=True)
        limit = ["prlimit", f"--cpu={COMPILE_SECONDS}", "--core=0", "env", "LLVM_DISABLE_SYMBOLIZATION=1"]
        is_built = all(subprocess.run([*limit, *command], capture_output=True).returncode == 0 for command in commands)
        outcome.write_text("built" if is_built else "not built")
    return stem if outcome.read_text() == "built" else None


def judge(tercet: Path, chip: str, name: str) -> Counter[str]:
    stem = compiled(name, chip)
    if not stem:
        return Counter(["not built"])
    counts, faults = r600_listing.compare(tercet, stem, chip)
    findings = r600_listing.findings(tercet, stem)
    wrapped = [finding for finding in findings if finding.startswith("r600-clause-size")]
    if len(wrapped) < counts["clauses whose count wraps"]:
        faults.append("a count wraps, and there is no finding")
    faults += [finding for finding in findings if finding not in wrapped or not counts["clauses whose count wraps"]]
    if faults:
        print(f"FAIL {chip} {name}: {len(faults)} faults", *faults[:5], sep="\n    ", flush=True)
    return counts + Counter(["failed" if faults else "passed"])


def run(tercet: Path, chip: str, match: str) -> Counter[str]:
    names = [name for name in piglit.execution_tests() if match in name]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return sum(pool.map(partial(judge, tercet.resolve(), chip), names), Counter())
