#!/bin/bash
# All of glibc reads as objdump reads it. A word that did not encode back would gain a comment, and so differ.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"
export LC_ALL=C

for library in /usr/sparc64-linux-gnu/{lib{,32}/lib{c,m}.so.6,lib{64,32}/ld-linux.so.2}; do
    sparc64-linux-gnu-objdump -dz --no-show-raw-insn "$library" | grep -P '^ *[0-9a-f]+:\t' | cut -f1,2 |
        sed '/</s/ \([0-9a-f]*\) <.*/ 0x\1/' | tr -d ' ' > theirs
    "$tercet" disasm "$library" | cut -sf1,3- | cut -d'<' -f1 | tr -d ' ' > ours
    (($(wc -l < ours) > 10000))
    diff theirs ours | head -20
done
