"""Compares `tercet disasm` with what llc says that it has emitted, and assembles the listing again."""
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness import r600_text
from harness.tools import Words, call

ARCHITECTURES = {"r600": "r600", "rv770": "r700", "cypress": "evergreen", "cayman": "cayman"}


@dataclass
class Part:
    """A run of CF instructions, or a clause, as llc prints them."""
    function: str
    kind: str
    offset: int
    lines: list[tuple[str, bytes]] = field(default_factory=list)


def compile_commands(source: Path, chip: str, options: Words, stem: Path) -> Iterator[Words]:
    """They make STEM.s and STEM.o from one run of clang, or from a file of IR."""
    if source.suffix != ".ll":
        yield ["clang-19", "-target", "r600--", f"-mcpu={chip}", "-x", "cl", "-cl-std=CL1.2", "-O2", "-w", *options,
               "-D__OPENCL_VERSION__=120", "-Xclang", "-mlink-builtin-bitcode", "-Xclang",
               f"/usr/lib/clc/{chip}-r600--.bc", "-c", "-emit-llvm", source, "-o", f"{stem}.bc"]
        source = Path(f"{stem}.bc")
    llc: Words = ["llc-19", "-mtriple=r600--", f"-mcpu={chip}", source]
    yield [*llc, "-show-mc-encoding", "-o", f"{stem}.s"]
    yield [*llc, "-filetype=obj", "-o", f"{stem}.o"]


def kind_of(line: str) -> str:
    if re.match(r"\t(Fetch clause|  VTX_|  TEX_)", line):
        return "fetch"
    return "ALU" if re.match(r"\t(ALU clause|  |[-\d@])", line) else "CF"


def parts_of(assembly: str) -> list[Part]:
    parts: list[Part] = []
    for line in assembly.splitlines():
        text, found, encoding = (piece.strip() for piece in line.partition("; encoding: "))
        if function := re.match(r"\t\.type\t(.*),@function", line):
            if not function[1].endswith("$local"):
                parts.append(Part(function[1], "CF", 0))
        elif found and (encoding != "[]" or "clause starting" in text):
            kind = kind_of(line)
            if kind != parts[-1].kind or encoding == "[]":
                parts.append(Part(parts[-1].function, kind, parts[-1].offset + size_of(parts[-1])))
            if encoding != "[]":
                data = bytes(int(byte, 16) if byte.startswith("0x") else 0 for byte in encoding[1:-1].split(","))
                parts[-1].lines.append((text, data))
    return parts


def size_of(part: Part) -> int:
    return sum(len(data) for _, data in part.lines)


class Listing:
    def __init__(self, text: str):
        self.lines: dict[int, str] = {}
        self.slots: dict[int, bytes] = {}
        self.labels: dict[str, int] = {}
        names: list[str] = []
        for line in text.splitlines():
            if "\t" in line:
                address, data, statement, *_ = line.split("\t")
                at = int(address[:-1], 16)
                self.lines[at] = statement.strip()
                self.slots.update({at + 8 * i: bytes.fromhex(slot) for i, slot in enumerate(data.split())})
                self.labels.update(dict.fromkeys(names, at))
                names.clear()
            elif line.endswith(":"):
                names.append(line[:-1])

    def with_numbers(self, line: str, start: int, sizes: dict[int, int]) -> str:
        """Puts back the address and the count that a label stands for."""
        if not (label := re.search(r"\.L\w+", line)):
            return line
        offset = self.labels[label[0]] - start
        line = line.replace(label[0], f"@{offset // 8}")
        if "COUNT" not in line and offset in sizes:
            line += f" COUNT={sizes[offset] // (8 if line.startswith('ALU') else 16)}"
        return line


def compare_groups(part: Part, listing: Listing, start: int) -> Iterator[tuple[str, str, bool]]:
    ours = listing.lines
    is_literal = [bool(re.match(r"[-\d@]", text)) for text, _ in part.lines]
    for i, (text, _) in enumerate(part.lines):
        if is_literal[i]:
            continue
        first = next((j for j in range(i, min(i + 6, len(part.lines))) if is_literal[j]), len(part.lines))
        theirs = [value for j in (first, first + 1) if j < len(part.lines) and is_literal[j]
                  for value in r600_text.llvm_literals(part.lines[j][0], listing.slots[start + 8 * j])]
        listed = ours.get(start + 8 * first, "").partition("LITERALS ")[2]
        line, following = ours[start + 8 * i], ours.get(start + 8 * i + 8, "")
        is_last = not following.startswith("||") or "LITERALS" in following
        values = [int(word, 16) for word in listed.split(", ") if word]
        yield text, line, r600_text.llvm_alu(text, theirs) == r600_text.our_alu(line, values, is_last)


def compare_others(part: Part, listing: Listing, start: int, sizes: dict[int, int]) -> Iterator[tuple[str, str, bool]]:
    at = start + part.offset
    for text, data in part.lines:
        line = listing.with_numbers(listing.lines.get(at, "nothing"), start, sizes)
        yield text, line, r600_text.says_the_same(r600_text.llvm_other(text), r600_text.our_other(line))
        at += len(data)


def clause_sizes(listing: Listing, start: int, end: int) -> dict[int, int]:
    """A clause reaches to the next label, data or function."""
    edges = sorted({end, *(at for at in listing.labels.values() if start <= at < end),
                    *(at for at, line in listing.lines.items() if start <= at < end and line.startswith("."))})
    return {at - start: following - at for at, following in zip(edges, edges[1:])}


def compare(tercet: Path, stem: Path, chip: str) -> tuple[Counter[str], list[str]]:
    """Gives counts of what was compared, and the differences."""
    text = call([tercet, "disasm", f"{stem}.o"])
    listing, counts, faults = Listing(text), Counter[str](), []
    parts = parts_of(Path(f"{stem}.s").read_text())
    ends = {part.function: part.offset + size_of(part) for part in parts}
    for part in parts:
        start = listing.labels[part.function]
        if part.kind != "ALU":
            sizes = clause_sizes(listing, start, start + ends[part.function]) if part.kind == "CF" else {}
            results = compare_others(part, listing, start, sizes)
        elif size_of(part) <= 128 * 8:
            results = compare_groups(part, listing, start + part.offset)
        else:
            counts["clauses whose count wraps"] += 1
            hexes = b"".join(data for _, data in part.lines).hex()
            bare = Listing(call([tercet, "disasm", "--arch", ARCHITECTURES[chip], "--hex", hexes]))
            results = compare_groups(part, bare, 0)
        for theirs, ours, is_same in results:
            counts["instructions"] += 1
            if not is_same:
                faults.append(f"{part.function}: llc has '{theirs}', and tercet '{ours}'")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "listing").write_text(text)
        call([tercet, "asm", "--arch", ARCHITECTURES[chip], "listing", "-o", "ours"], folder)
        call(["llvm-objcopy-19", "-O", "binary", "-j", ".text", f"{stem}.o", "theirs"], folder)
        if (folder / "ours").read_bytes() != (folder / "theirs").read_bytes():
            faults.append("the listing assembles to other bytes")
    return counts, faults


def findings(tercet: Path, stem: Path) -> list[str]:
    """Each starts with the finding's name. Functions that LLVM has left with no end cannot run, and do not count."""
    ended = {part.function for part in parts_of(Path(f"{stem}.s").read_text()) if "CF_END" in dict(part.lines)}
    lines = call([tercet.parent / "tests/r600_findings", f"{stem}.o"]).splitlines()
    return [line for line in lines if line.split()[1].split("+")[0] in ended]
