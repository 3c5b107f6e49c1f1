#!/bin/bash
# `tercet verify` reads case files, and reports on them in order.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

# add NAME RESULT
add() {
    echo '{"name": "'"$1"'", "arch": "sparc", "hex": "90022005", "set": {"o0": 2}, "expect": {"o0": '"$2"'}}'
}

{ add right 7; echo; add wrong 8; } > two.jsonl
ends 1 verify two.jsonl
diff -u - output << END
FAIL two.jsonl:3: wrong
  o0: wanted 0x8, got 0x7
    last written at 0x10000: add %o0, 5, %o0
  tercet debug --arch sparc --hex 90022005 --set o0=2 --expect o0=8
1 passed, 1 failed
END
[[ ! -s error ]]

# Every key, as people and programs write them. No case sees what an earlier one left.
mkdir folder
printf '\x90' > folder/nop.bin
{
    printf '\xef\xbb\xbf%s\r\n \r\n' "$(add marked 7)"
    cat << 'END'
{"ARCH": "X86_64", "Asm": "dec rax", "set": {"%RAX": 0}, "expect": {"$rax": "18446744073709551615"}, "call": false}
{"arch": "x86_64", "asm": "inc rax", "set": {"rax": 9007199254740992}, "expect": {"rax": "0x20000000000001"}}
{"arch": "i386", "asm": "nop", "set": {"st0": 0.1}, "expect": {"st0": "0x3ffbcccccccccccccccd"}, "name": "1.5 \" 2e3"}
{"arch": "sparc", "asm": "nop", "set": {"f0": -0, "f1": 1}, "expect": {"f0": "0x80000000", "f1": 1.0}}
{"arch": "i386", "asm": "mov eax, [0x20000]; mov [0x20004], eax; push eax", "memory": {"0x20000": "01 02 03 04"}, "expect_memory": {"131076": "01020304"}}
{"arch": "i386", "asm": "mov ecx, [esp-4]; mov edx, [0x20004]", "expect_trap": "access-fault", "expect": {"eax": 0, "ecx": 0}, "no_findings": true}
{"arch": "sparc", "asm": "unimp 0", "expect-trap": true, "cpu": "v8", "engine": "jit", "limit": 5, "same_as": null}
{"arch": "x86_64", "asm": "xor ebx, ebx; ret", "call": true, "expect_findings": ["callee-saved"]}
{"arch": "x86_64", "asm": "inc eax", "same_as": "83c001", "ignore": ["cf"], "expect_findings": []}
{"arch": "cayman", "asm": "ADD T0.X, T1.X, T1.X", "set": {"t1.x": 1.5}, "expect": {"t0.x": 3.0}}
END
    printf '{"arch": "i386", "file": "nop.bin"}'
} > folder/keys.jsonl
expect_output verify -j 1 folder/keys.jsonl <<< '12 passed, 0 failed'
ends 0 verify --arch sparc - two.jsonl --shard 1/3 <<< '{"asm": "nop"}'

# rejects TEXT LINE: the cases on both sides of it still run.
rejects() {
    { add before 7; printf '%s\n' "$2"; add after 7; } > bad.jsonl
    expect_error 2 "$1" verify bad.jsonl
    holds error 'bad.jsonl:2: '
    ends 2 verify bad.jsonl
    holds output '2 passed, 0 failed, 1 could not be read'
}

rejects "unknown key 'expcet'; the nearest is 'expect'" '{"arch": "sparc", "asm": "nop", "expcet": {}}'
rejects "set 00: sparc has no such register; the nearest is" '{"arch": "sparc", "asm": "nop", "set": {"00": 1}}'
rejects 'write a value as a string' "$(add big 9223372036854775808)"
rejects 'not a whole number' "$(add real 7.0)"
rejects 'does not fit' "$(add wide 4294967303)"
rejects 'needs a number' "$(add list '[7]')"
rejects 'duplicate object key' "$(add twice '8, "o0": 7')"
rejects 'given twice' "$(add twice '8, "O0": 7')"
rejects 'given twice' '{"arch": "sparc", "asm": "nop", "ASM": "nop"}'
rejects 'hex needs a string' '{"arch": "i386", "hex": 90}'
rejects 'call needs true or false' '{"arch": "i386", "hex": "90", "call": "no"}'
rejects 'the key arch is missing' '{"hex": "90"}'
rejects 'column 12: not valid JSON' '{"a": 1.5, }'
rejects 'one JSON object' '[]'
rejects 'limit of 16 MiB' "$(head -c 17000000 /dev/zero | tr '\0' x)"
iconv -t utf-16 two.jsonl > wide.jsonl
expect_error 2 'wide.jsonl: the file is UTF-16' verify wide.jsonl
expect_error 2 'absent: No such file' verify absent two.jsonl
expect_error 2 'folder: Is a directory' verify folder
expect_error 2 'no cases' verify /dev/null
expect_error 2 '--shard needs I/N' verify --shard 4/3 two.jsonl
expect_error 2 '-j needs a whole number' verify -j 0 two.jsonl
expect_error 2 "unknown format 'xml'" verify --format xml two.jsonl
expect_error 2 "unknown engine" verify --engine quick two.jsonl
"$tercet" verify two.jsonl > /dev/full 2> error || holds error 'cannot be written'

# Threads change nothing, and the shards together have each case once.
for i in {1..3000}; do add "$i" $((i % 100 ? 7 : 8)); done > many.jsonl
ends 1 verify -j 1 --format tap many.jsonl
mv output one
ends 1 verify -j 7 --format tap < many.jsonl
diff <(sed 's/^# -:/# many.jsonl:/' output) one
diff <(seq 3000) <(awk '/^(not )?ok/ { print $NF }' one)
for shard in 1 2 3; do
    "$tercet" verify --shard $shard/3 --format tap many.jsonl || true
done | awk '/^(not )?ok/ { print $NF }' | sort -n | diff - <(seq 3000)

# Any name stays text.
{ add 'a # SKIP\nok 9 <&\"\u001b\uffff é' 8; add fine 7; printf '{"\xff\n'; } > odd.jsonl
ends 2 verify --format tap odd.jsonl
diff -u - <(grep -v '^#' output) << 'END'
TAP version 13
not ok 1 - a \# SKIP\\x0aok 9 <&"\\x1b\\xef\\xbf\\xbf é
ok 2 - fine
not ok 3 - odd.jsonl:3
1..3
END
ends 2 verify --format junit odd.jsonl
python3 - << 'END'
from xml.etree import ElementTree
suite = ElementTree.parse("output").find("testsuite")
assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
assert [[part.tag for part in case] for case in suite] == [["failure"], [], ["error"]]
assert '<&"' in suite[0].get("name") and "tercet debug" in suite[0][0].text
END

# The command of each failure fails in the same way.
cp folder/nop.bin "it's \$(a) file"
cat > failing.jsonl << 'END'
{"arch": "sparc", "asm": "mov 'a', %o0 ! `x` \"$HOME\"", "expect": {"o0": 1}}
{"arch": "sparc", "asm": "mov 1, %o0 ! it's; one\n\tinc %o0", "expect": {"o0": 1}, "limit": 9, "engine": "jit"}
{"arch": "sparc", "asm": "mov '\\n', %o0\nst %o0, [%o1]\n.data\na: .word 0", "set": {"o1": "a"}, "expect_memory": {"a": "00\n01"}}
{"arch": "x86_64", "hex": "31 db\nc3", "call": true, "set": {"xmm0": "u32: 1, 2"}, "expect_findings": []}
{"arch": "x86_64", "hex": "8b07 034704", "same_as": "8b07 0b4704", "set": {"dil": 16}}
{"arch": "i386", "file": "it's $(a) file", "expect_trap": true}
{"arch": "r600", "asm": "ADD_INT T0.X, T1.X, T1.Y", "same_as": "0120808010310000"}
END
while read -r line; do
    ends 1 verify <<< "$line"
    command=$(sed -n 's/^  tercet debug//p' output)
    sed -n '/^  tercet debug\|^  differs from/d; s/^  //p' output > reasons
    eval "ends 1 exec $command"
    holds output "$(< reasons)"
    eval "ends 0 debug $command --batch -ex continue"
    holds output "$(< reasons)"
done < failing.jsonl

# Only a terminal gets the bar.
python3 - "$tercet" << 'END'
import os, subprocess, sys
screen, terminal = os.openpty()
subprocess.run([sys.argv[1], "verify", "two.jsonl"], stdout=subprocess.DEVNULL, stderr=terminal)
assert b"%  1 done, 0 failed" in os.read(screen, 4096)
END
