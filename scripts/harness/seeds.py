"""The fuzzers' first inputs, made from the tests' own. The leading bytes of each are as tests/fuzz/ reads them."""
import re
from collections.abc import Iterator
from pathlib import Path

from harness.snippets import ARCHITECTURES
from harness.tools import COMPILERS, ROOT, call

SAMPLES = ROOT / "tests/fuzz/samples"
PROCESSORS = ARCHITECTURES[:5]
BYTES, ASSEMBLY, HEX, CASE = range(4)
CONSOLE, GDB = range(2)
BOARD, SHADER = len(PROCESSORS), len(PROCESSORS) + 1


def compile_sample(target: str, output: Path, *flags: str) -> bytes:
    compiler = COMPILERS.get(target, COMPILERS["sparc32plus"] + " -mcpu=v8").format("gcc").split()
    call([*compiler, "-O1", "-g", "program.c", "-o", output, *flags], SAMPLES)
    return output.read_bytes()


def link_sample(target: str, output: Path, *flags: str) -> bytes:
    return compile_sample(target, output, "-nostdlib", "-Wl,-emain,-znoseparate-code,-zmax-page-size=8192,-znorelro",
                          *(flags or ["-static", "-fno-pie", "-Wl,-Ttext-segment=0x400000"]))


def link_for_board(output: Path) -> bytes:
    return link_sample("sparc", output, "-static", "-fno-pie", "-Wl,-Ttext-segment=0x40000000")


def with_boot_rom(output: Path, *flags: str) -> bytes:
    call([ROOT / "roms/boot/cc", "-s", "-Wl,-N", SAMPLES / "program.c", "-o", output, *flags])
    return output.read_bytes()


def kernels(scratch: Path) -> Iterator[bytes]:
    """As LLVM makes them, and with the signatures that Tercet adds."""
    ir = scratch.with_suffix(".ll")
    for chip in ("cypress", "cayman"):
        call(["clang-19", "-target", "r600--", f"-mcpu={chip}", "-O2", "-cl-kernel-arg-info", "-S", "-emit-llvm",
              SAMPLES / "kernel.cl", "-o", ir])
        call(["llc-19", "-filetype=obj", ir, "-o", scratch])
        yield scratch.read_bytes()
        ir.write_text("".join(re.findall(r"^(?:%|!\d|define).*\n", ir.read_text(), re.MULTILINE)))
        call(["llvm-objcopy-19", f"--add-section=.tercet.signatures={ir}", scratch])
        yield scratch.read_bytes()
    call(["llc-19", "-mtriple=r600--", "-mcpu=rv770", "-filetype=obj", ROOT / "tests/cli/shaders.ll", "-o", scratch])
    yield scratch.read_bytes()
    yield with_odd_section_table(scratch.read_bytes())


def with_odd_section_table(elf32: bytes) -> bytes:
    """Only UBSan shows a header that is read in place. The table must come last in the file."""
    offset = int.from_bytes(elf32[32:36], "little")
    return elf32[:32] + (offset + 1).to_bytes(4, "little") + elf32[36:offset] + b"\0" + elf32[offset:]


def files(folder: Path) -> Iterator[bytes]:
    scratch = folder / "scratch"
    for target in PROCESSORS:
        yield link_sample(target, scratch)
        yield compile_sample(target, scratch, "-c", "-g0", "-fpic")
        yield compile_sample(target, scratch, "-c", "-g0", "-fno-pie")
    yield link_sample("x86_64", scratch, "-static-pie", "-gdwarf-4", "-O2")
    yield link_sample("i386", scratch, "-pie")
    yield link_for_board(scratch)
    yield with_boot_rom(scratch)
    yield with_boot_rom(scratch, "-Ttext=0")
    call(["sparc64-linux-gnu-objcopy", "-O", "binary", scratch])
    yield scratch.read_bytes()
    yield from kernels(scratch)


def pieces(lines: list[str], size: int) -> Iterator[bytes]:
    return ("\n".join(lines[i:i + size]).encode() for i in range(0, len(lines), size))


def text_of(*patterns: str) -> str:
    return "".join(path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern)))


def text(folder: Path) -> Iterator[bytes]:
    tests = text_of("tests/decode/*.c", "tests/r600/*.c", "tests/cli/*.sh")
    for number, name in enumerate(ARCHITECTURES):
        for case in call([ROOT / "build/tests/generate_snippets", name, "20", "1"]).splitlines():
            yield bytes([CASE, number]) + case.encode()
            yield bytes([BYTES, number]) + bytes.fromhex(re.findall(r'"hex":"(\w*)', case)[0])
        for piece in pieces(text_of(f"tests/cli/asm/{name}.s").splitlines(), 12):
            yield bytes([ASSEMBLY, number]) + piece
    for pattern, name in ((r"%[goil]\d", "sparc64"), (r"\b(?:[er]ax|[xyz]mm\d)", "x86_64"), (r"T\d\.X", "evergreen"),
                          (r"\.[a-z]{3,} \d", "sparc")):
        for source in re.findall(rf'"([^"\n]*{pattern}[^"\n]*)"', tests):
            yield bytes([ASSEMBLY, ARCHITECTURES.index(name)]) + source.replace(r"\n", "\n").encode()
    for case in re.findall(r'\{".*\}', text_of("tests/cli/*.sh", "docs/*.md") + (SAMPLES / "cases.jsonl").read_text()):
        yield bytes([CASE, 0]) + case.encode()
    yield bytes([HEX, 0]) + b"0x90, 0x02 \\x20\\x05\r\n90022005"


def debugger(folder: Path) -> Iterator[bytes]:
    commands = re.findall(r"^(?:\(tercet\) )?([a-z][a-z-]*(?:[ /][^\"\n]*)?)$",
                          text_of("tests/cli/debug_[eps]*.sh", "docs/debug*.md"), re.MULTILINE)
    for target in PROCESSORS:
        link_sample(target, folder / target)
    link_for_board(folder / "leon3")
    for number in range(BOARD + 1):
        for session in (SAMPLES / "packets.txt").read_bytes().split(b"\n\n"):
            yield bytes([GDB, number]) + session
    for number, piece in enumerate(pieces(commands, 5)):
        yield bytes([CONSOLE, number % (SHADER + 1)]) + b"tbreak area\ncontinue\n" + piece
    yield bytes([CONSOLE, BOARD]) + b"continue\ninfo traps\ninfo devices\nx/8x 0x80000300\nset $psr = 0xe0\nbacktrace"
    yield bytes([CONSOLE, 0]) + b'break area\ncommands\nprintf "%-4s%#lx%.2Lf%c\\n", "a", $sp, 1.5, 65\nrun\nend\nrun'


def engines(folder: Path) -> Iterator[bytes]:
    return (seed.to_bytes(8, "little").ljust(1032, b"\0") for seed in range(40))


FUZZERS = {"engines": engines, "files": files, "text": text, "debugger": debugger}
