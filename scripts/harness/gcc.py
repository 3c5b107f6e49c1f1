"""GCC's execution tests, each built as its DejaGnu directives say."""
import fnmatch
import functools
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from harness.check import Check
from harness.debian import packaged_tarball
from harness.tools import TRIPLES, compile_program, is_x86

LEVELS = ("-O0", "-O2")

# Those of the extensions that Tercet has. The host may well skip them, so they must not pass by being skipped here.
NEVER_SKIPPED = (r"(mmx|s?sse[2-4]?[a_12]*|avx2?|fma|bmi2?|f16c|adx"
                 r"|avx512(f|vl|bw|vlbw|dq|cd|vbmi|ifma|bitalg(vl)?|vpopcntdq(vl)?))-")


def testsuite() -> Path:
    parts = ("gcc.c-torture/execute", "gcc.dg", "c-c++-common", "gcc.target/sparc", "gcc.target/i386")
    folder = packaged_tarball("gcc-12-source", "gcc-12*.tar.xz", *(f"gcc/testsuite/{part}" for part in parts))
    return folder / "gcc/testsuite"


def selects(selector: str, target: str) -> bool:
    """Evaluates a target selector from its innermost braces out. An unknown property counts as present."""
    wide = target.endswith("64")
    known = {"ilp32": not wide, "lp64": wide, "int128": wide, "ia32": target == "i386",
             **dict.fromkeys(("0", "x32", "llp64", "int16", "newlib", "avr_tiny", "avxvnni"), False)}

    def holds(word: str) -> bool:
        return fnmatch.fnmatch(TRIPLES[target], word) if word.count("-") >= 2 else known.get(word, True)

    def evaluate(group: re.Match[str]) -> str:
        terms = [holds(word) != bool(negated) for negated, word in re.findall(r"(!?)\s*([^\s!&|]+)", group[1])]
        return f" {int(all(terms) if '&&' in group[1] else any(terms) or not terms)} "

    text = "{" + re.sub(r'\btarget\b|"', " ", selector) + "}"
    groups = 1
    while groups:
        text, groups = re.subn(r"\{([^{}]*)\}", evaluate, text)
    return text.split()[0] != "0"


def options_of(source: Path, target: str) -> list[str] | None:
    """The test's own compiler options, or None where it is not meant for the target."""
    text = source.read_text(errors="replace")
    conditions = re.findall(r"dg-do\s+run\s+(\{\s*target.*\})\s*\}", text)
    conditions += re.findall(r"dg-require-effective-target\s+(\w+)", text)
    if not all(selects(condition, target) for condition in conditions):
        return None
    options: list[str] = []
    pattern = r'dg-(additional-)?options\s+(?:\{\s*)?"([^"]*)"(?:\s*\})?\s*(\{\s*target.*\})?\s*\}'
    for additional, words, condition in re.findall(pattern, text):
        if selects(condition, target):
            options = (options if additional else []) + shlex.split(words)
    for names in re.findall(r'dg-additional-sources\s+"?([\w. -]+)', text):
        options += [str(source.parent / name) for name in names.split()]
    return options


def checks(suite: str, sources: list[Path], target: str, *common: str,
           levels: tuple[str, ...] = LEVELS) -> Iterator[Check]:
    for source in sorted(sources):
        options = options_of(source, target)
        if options is None:
            continue
        for level in levels:
            name = f"{source.stem}{level}"
            arguments: list[str | Path] = ["-static", level, *common, *options, source, "-lgcc", "-lm"]
            build = functools.partial(compile_program, f"{suite}/{name}", arguments=arguments)
            yield Check(name, build, may_not_suit=True, may_skip=not re.match(NEVER_SKIPPED, name), seconds=120)


def torture(target: str) -> Iterator[Check]:
    return checks("torture", list(testsuite().glob("gcc.c-torture/execute/*.c")), target)


def ieee(target: str) -> Iterator[Check]:
    return checks("ieee", list(testsuite().glob("gcc.c-torture/execute/ieee/*.c")), target, "-fno-inline",
                  *["-ffloat-store"] * (target == "i386"))


def executed_in(folder: str) -> list[Path]:
    return [source for source in testsuite().glob(f"{folder}/*.c") if re.search(rb"dg-do\s+run", source.read_bytes())]


def sparc(target: str) -> Iterator[Check]:
    sources = [source for source in executed_in("gcc.target/sparc")
               if (source.stem, target) != ("ultrasp3", "sparc64")]  # It is for 32 bits, but does not say so.
    return (check for check in checks("sparc", [] if is_x86(target) else sources, target)
            if check.name != "20160229-1-O2")  # Inlined, it reads registers that nothing has set.


def i386(target: str) -> Iterator[Check]:
    """These name their own levels. With DEBUG, one that finds its processor feature missing says SKIPPED."""
    sources = executed_in("gcc.target/i386") if is_x86(target) else []
    return checks("i386", sources, target, "-DDEBUG", "-include", "stdio.h", levels=("-O0",))
