"""binfmt.py ROOT RULE...: does with the rules what the kernel's binfmt_misc would, and registers nothing."""
import os
import subprocess
import sys
from pathlib import Path

SOURCE = "#include <stdio.h>\nint main(int, char **v) { while (*v) puts(*v++); return 7; }"
V8_START = Path(__file__).parents[1] / "guests/v8_start.S"
SPARC = "sparc64-linux-gnu-gcc"


def built(name, *command, source=SOURCE):
    subprocess.run([*command, "-xc", "-", "-o", name], input=source, text=True, check=True)
    return name


def parse(path):
    line, = Path(path).read_text().splitlines()
    _, name, kind, offset, magic, mask, interpreter, flags = line.split(line[0])
    magic, mask = (text.encode().decode("unicode_escape").encode("latin-1") for text in (magic, mask))
    assert (kind, offset, flags, len(magic)) == ("M", "", "P", len(mask)), line
    return name, magic, mask, interpreter


def matching(rules, path):
    header = Path(path).read_bytes()
    return {name: interpreter for name, magic, mask, interpreter in rules
            if not any((byte ^ wanted) & bits for byte, wanted, bits in zip(header, magic, mask))}


def main(root, *paths):
    rules = [parse(path) for path in paths]
    for path in ("/bin/sh", "/usr/i686-linux-gnu/lib/libc.so.6", built("object", SPARC, "-c")):
        assert not matching(rules, path), path
    v8 = built("v8", SPARC, "-m32", "-mcpu=v8", "-fno-pie", "-static", "-nostdlib", V8_START,
               source="int main(void) { return 7; }")
    arguments = ["-name", "--help", "two words", ""]
    for arch, path, printed in (("sparc", v8, []),
                                ("sparc32plus", built("v8plus", SPARC, "-m32", "-static"), arguments),
                                ("sparc64", built("-v9", SPARC, "-fPIE", "-pie"), arguments)):
        (name, interpreter), = matching(rules, path).items()
        assert name == f"tercet-{arch}" and os.path.isabs(interpreter), (name, interpreter)
        # With the flag P, the program's own argv follows its path.
        done = subprocess.run([interpreter, path, *arguments], executable=root + interpreter, text=True,
                              stdout=subprocess.PIPE)
        assert (done.returncode, done.stdout.splitlines()) == (7, printed), done


main(*sys.argv[1:])
