#!/bin/bash
# guest.sh TERCET IMAGE: a guest passes its checks under QEMU, and in the same way under every engine.
# shellcheck source=tests/leon3/common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/../cli/common.bash"
image=$2
exec < /dev/null

qemu -kernel "$image" | tee output
expect_line output '^passed$'
for windows in 8 3 5 32; do
    echo "$windows windows"
    board --windows $windows --engine interp "$image" | tee interpreted
    expect_line interpreted '^passed$'
    engines=(jit)
    [[ $windows != 8 ]] || engines+=(auto lockstep)
    for engine in "${engines[@]}"; do
        board --windows $windows --engine "$engine" "$image" | diff -u interpreted -
    done
done
