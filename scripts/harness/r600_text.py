"""Brings an R600 instruction to one form, from LLVM's text and from Tercet's, so that the two can be compared."""
import re
import struct
from collections.abc import Sequence

LLVM_NAMES = {"MULHI": "MULHI_UINT", "END_LOOP": "LOOP_END", "CONTINUE": "LOOP_CONTINUE", "PAD": "NOP",
              "LDS_WRXCHG": "LDS_WRITE", "LDS_WRXCHG_RET": "LDS_XCHG_RET"}
SWIZZLES = {name: code
            for names in ("VEC_012 VEC_021 VEC_120 VEC_102 VEC_201 VEC_210", "SCL_210 SCL_122 SCL_212 SCL_221")
            for code, name in enumerate(names.split())}
INLINE = ("0.0", "1.0", "0.5", "1", "-1")
LLVM_ALU = re.compile(r"(MUL NON-IEEE|\w+?)(_SAT)?(?![\w-]) *(\*)? *(ExecMask,)?(?:Pred,)?(.*?)(?: *BS:(\w+)\S*)?")


def llvm_literals(line: str, stored: bytes) -> list[int]:
    """Where the text names a symbol, only the object has the number."""
    return [value if word.startswith("@") else int(word.split("(")[0]) % 2**32
            for word, value in zip(line.split(", "), struct.unpack("<2I", stored))]


def llvm_alu(line: str, literals: Sequence[int]) -> list[str]:
    match = LLVM_ALU.fullmatch(line)
    assert match, line
    name, clamp, last, update_exec, rest, swizzle = match.groups()
    name = LLVM_NAMES.get(name, name).removesuffix(" NON-IEEE")
    rest = re.sub(r"T\((\d+) \+ AR\.x\)(\..)\+", r"T[\1+AR.x]\2", rest)
    rest = re.sub(r"literal\.(.)", lambda found: f"#{literals['xyzw'.index(found[1])]}", rest)
    rest, zero, one = rest.replace("Pred_sel_zero", "").replace("Pred_sel_one", ""), "_zero" in rest, "_one" in rest
    words = [word.strip() for word in rest.split(",") if word.strip()]
    if name.startswith("LDS_") and name.endswith("_RET"):
        words.remove("OQAP")
    flags = {"CLAMP": clamp, "UPDATE_EXEC": update_exec, "PRED_SEL=ZERO": zero, "PRED_SEL=ONE": one,
             "UPDATE_PRED": re.search(r"\bPred,", line), "last": last or name == "GROUP_BARRIER",
             f"BS={SWIZZLES.get(swizzle)}": swizzle}
    # These two have no number of their own, and are encoded as T0.X.
    words = [re.sub(r"^(PredicateBit|AR\.x)", "T0.X", word) for word in words]
    return [name, *words, *sorted(flag for flag, is_set in flags.items() if is_set)]


def our_constant(text: str) -> str:
    if text in INLINE:
        return text
    return f"#{struct.unpack('<I', struct.pack('<f', float(text)))[0] if '.' in text else int(text, 0) % 2**32}"


def our_source(text: str, literals: Sequence[int]) -> str:
    if text.startswith("NEG("):
        return "-" + our_source(text[4:-1], literals)
    if "|" in text:
        sign, inner, _ = text.split("|")
        return f"{sign}|{our_source(inner, literals)}|"
    if re.match(r"-?\d", text):
        return our_constant(text)
    return re.sub(r"literal\.(.)", lambda found: f"#{literals['xyzw'.index(found[1])]}", text)


def our_alu(line: str, literals: Sequence[int], is_last: bool) -> list[str]:
    _, name, *rest = line.removeprefix("||").replace(" (MASKED)", "(MASKED)").replace(",", "").split()
    if name in ("LDS_CMP_STORE", "LDS_CMP_XCHG_RET"):
        name = "LDS_CMPST"  # LLVM's one name for both
    flags = [word for word in rest if "=" in word or word in ("CLAMP", "UPDATE_EXEC", "UPDATE_PRED")]
    words = [our_source(word, literals).replace("(M", " (M") for word in rest if word not in flags]
    flags = [f"BS={SWIZZLES[flag[3:]]}" if flag.startswith("BS=") else flag for flag in flags]
    return [name, *words, *sorted({*flags, *["last"] * is_last} - {"BS=0"})]


def llvm_other(line: str) -> list[str]:
    """A CF instruction or a fetch, in Tercet's words, with counts as lengths. LLVM's text leaves some fields out."""
    name, *words = line.replace(",", "").split()
    name = LLVM_NAMES.get(name, name)
    if name.startswith("ALU") or name in ("TEX", "VTX"):
        # LLVM prints a count that is too large in full, and encodes its low 7 bits.
        windows = [re.sub(r"-(\d+)", lambda end: f"-{int(end[1]) - 1}", word) for word in words[2:] if "[]" not in word]
        return [name, words[1], f"COUNT={int(words[0]) % 128 + 1}", *windows]
    if name.startswith("VTX_READ"):
        gpr, selects = words[0].split(".")
        return [name, f"{gpr}.{selects:_<4}", words[1], f"BUFFER={words[3][1:]}", f"OFFSET={int(words[2]) % 2**16}"]
    if name.startswith("MEM_RAT"):
        operation = re.sub(r"ATOMIC_(.*)", r"\1_RTN", words[0].replace("_XCHG_INT", "_XCHG"))
        # It names no components where it stores two or four, and the two that matter to MSKOR, which has all four.
        data = words[1].removesuffix(".XW")
        return [name, operation, data, words[2], *["EOP"] * (words[3:] == ["1"])]
    return [name, *(word.replace(":", "=") for word in words)]


def our_other(line: str) -> list[str]:
    """With the options that go without saying."""
    name, *words = line.replace(",", "").split()
    plain = {"POP": int(name == "POP"), "BUFFER": 0, "OFFSET": 0, "RID": 0, "SID": 0, "CT": "NNNN"}
    given = {word.split("=")[0] for word in words}
    return [name, *words, *(f"{option}={value}" for option, value in plain.items() if option not in given)]


def says_the_same(theirs: list[str], ours: list[str]) -> bool:
    if theirs[0] == "EXPORT":
        # LLVM has this one name for every export, and shows only the register of one to a stream.
        register = ours[2] if ours[0].startswith("EXPORT") else ours[1].split(".")[0]
        return ours[0].startswith(("EXPORT", "MEM_STREAM")) and register == theirs[1]
    if theirs[0].startswith("MEM_RAT") and "." not in theirs[2]:
        ours = [*ours[:2], re.sub(r"\.XY(ZW)?$", "", ours[2]), *ours[3:]]
    operands = [word for word in theirs if not re.match(r"[A-Z]+=|EOP|KC", word)]
    return ours[:len(operands)] == operands and set(theirs) <= set(ours) and \
        [word for word in theirs if word.startswith("KC")] == [word for word in ours if word.startswith("KC")]
