"""Suites made of whole programs: PCRE's JIT, glibc's math tests, Lua, SQLite and xz."""
import functools
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from harness.check import EVERYTHING, Check
from harness.debian import packaged_tarball, prepared, source_package
from harness.tools import COMPILERS, TRIPLES, Words, call, compile_program

MATH_FUNCTIONS = ("sqrt", "fma", "exp", "log", "sin", "pow", "rint", "llrint", "fmod")
# glibc's folders for each target, from the general to the particular. The last has the bounds on errors.
PORTS = {"sparc32plus": ("sparc", "sparc/fpu"), "sparc64": ("sparc", "sparc/fpu"),
         "i386": ("x86", "x86/fpu", "i386/fpu", "i386/i686/fpu/multiarch"), "x86_64": ("x86", "x86/fpu", "x86_64/fpu")}
PCRE_TARGETS = ("sparc32plus", "i386", "x86_64")  # Its JIT emits no 64-bit SPARC code.
LUA_EXERCISE = Path(__file__).with_name("exercise.lua")
SQLITE_HASH = rb"Verification Hash: .+"


def build_pcre(target: str) -> Path:
    tree = source_package("pcre3")
    for template in "config.h.generic", "pcre.h.generic", "pcre_chartables.c.dist":
        shutil.copy(tree / template, tree / Path(template).stem)
    sources = [source for source in sorted(tree.glob("pcre_*.c")) if source.stem not in ("pcre_printint", "pcre_info")]
    defines = [f"-DHAVE_{name}" for name in ("CONFIG_H", "MEMMOVE", "STRERROR", "STDINT_H", "UNISTD_H")]
    defines += [f"-DSUPPORT_{name}" for name in ("JIT", "PCRE8", "UTF", "UCP")]
    return compile_program("pcre_jit_test", target, ["-static", "-O1", f"-I{tree}", *defines, *sources, "-pthread"])


def pcre(target: str) -> Iterator[Check]:
    if target in PCRE_TARGETS:
        yield Check("pcre_jit_test", build_pcre)


def generate_math_tests(glibc: Path, target: str, folder: Path) -> None:
    """Gathers the few headers that the tests need, so that they build against the installed C library."""
    math = glibc / "math"
    generator = [sys.executable, str(math / "gen-libm-test.py")]
    for port in "generic", *PORTS[target]:
        for pattern in "math-tests*.h", "tininess.h", "nan-high-order-bit.h":
            for header in (glibc / "sysdeps" / port).glob(pattern):
                shutil.copy(header, folder)
    shutil.copy(glibc / "sysdeps/generic/math-tests-arch.h", folder)  # x86's needs all of glibc's own build.
    for pattern in "libm-test-driver.c", "libm-test-support.[ch]", "test-double.h", "test-math-*.h":
        for file in math.glob(pattern):
            shutil.copy(file, folder)
    call([*generator, "-u", glibc / "sysdeps" / PORTS[target][-1] / "libm-test-ulps", "-H", "libm-test-ulps.h"],
         folder)
    for name in MATH_FUNCTIONS:
        results = math / f"auto-libm-test-out-{name}"
        call([*generator, "-c", math / f"libm-test-{name}.inc", "-a", results if results.exists() else "/dev/null",
              "-C", f"{name}.inc"], folder)
        modes = "".join(f'#include "test-math-{mode}.h"\n' for mode in ("exceptions", "errno", "scalar"))
        (folder / f"{name}.c").write_text(f'{modes}#include "{name}.inc"\n')


def math(target: str) -> Iterator[Check]:
    glibc = packaged_tarball("glibc-source", "glibc-*.tar.xz", "math",
                             *(f"sysdeps/{port}" for port in ("generic", "sparc", "x86", "i386", "x86_64")))
    folder = prepared(f"sources/glibc-math-{target}", functools.partial(generate_math_tests, glibc, target))
    for name in MATH_FUNCTIONS:
        arguments: Words = ["-static", "-D_GNU_SOURCE", "-fno-builtin", "-frounding-math", "-fsignaling-nans",
                            f"-I{folder}", "-include", "test-double.h", folder / f"{name}.c",
                            folder / "libm-test-support.c", "-lm"]
        yield Check(name, functools.partial(compile_program, f"math/{name}", arguments=arguments))


def build_lua(target: str) -> Path:
    folder = source_package("lua5.4") / "src"
    (folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "none"\n')
    sources = [source for source in sorted(folder.glob("*.c")) if source.stem != "luac"]
    return compile_program("lua", target, ["-static", "-O2", "-DLUA_USE_POSIX", f"-I{folder}", *sources, "-lm"])


def lua(target: str) -> Iterator[Check]:
    yield Check("exercise", build_lua, [LUA_EXERCISE], EVERYTHING)


def sqlite_amalgamation() -> Path:
    def amalgamate(folder: Path) -> None:
        call([source_package("sqlite3") / "configure", "--disable-tcl"], folder)
        call(["make", "sqlite3.c"], folder)

    return prepared("sources/sqlite-amalgamation", amalgamate) / "sqlite3.c"


def build_speedtest(target: str) -> Path:
    source = sqlite_amalgamation()
    return compile_program("speedtest1", target, [
        "-static", "-O1", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION", f"-I{source.parent}", source,
        source_package("sqlite3") / "test/speedtest1.c", "-lm"])


def sqlite(target: str) -> Iterator[Check]:
    yield Check("speedtest1", build_speedtest, ["--size", "5", "--verify", "test.db"], SQLITE_HASH)


def build_xz(target: str) -> Path:
    def make(folder: Path) -> None:
        cross = {**TRIPLES, "sparc32plus": "sparc-linux-gnu", "host": ""}
        call([source_package("xz-utils") / "configure", f"--host={cross[target]}",
              f"CC={COMPILERS[target].format('gcc')}", "CFLAGS=-O2", "--disable-shared", "--disable-nls",
              "--disable-sandbox"], folder)
        call(["make", "-C", "src/liblzma"], folder)
        call(["make", "-C", "src/xz", "LDFLAGS=-all-static"], folder)

    return prepared(f"{target}/xz", make) / "src/xz/xz"


def xz(target: str) -> Iterator[Check]:
    # Built here, as the checks share both programs and may run at the same time.
    build_xz(target)
    host_xz = build_xz("host")
    text = source_package("xz-utils") / "ChangeLog"
    packed = prepared("sources/xz-sample", lambda folder: call([host_xz, shutil.copy(text, folder)]))
    yield Check("compress", build_xz, ["-6", "--stdout", text], EVERYTHING)
    yield Check("threads", build_xz, ["-3", "--threads=3", "--block-size=64KiB", "--check=sha256", "--stdout", text],
                EVERYTHING)
    yield Check("decompress", build_xz, ["--decompress", "--stdout", packed / "ChangeLog.xz"], EVERYTHING)


def build_zstd(target: str) -> Path:
    tree = source_package("libzstd")
    sources = [source for part in ("common", "compress") for source in sorted((tree / "lib" / part).glob("*.c"))]
    sources += [tree / f"programs/{name}.c" for name in ("zstdcli", "fileio", "fileio_asyncio", "timefn", "util")]
    defines = [f"-DZSTD_NO{part}" for part in ("BENCH", "DICT", "TRACE", "DECOMPRESS")]
    return compile_program("zstd", target, ["-static", "-O2", *defines, *sources])
