# What the board's test scripts share, beyond what the command's do.

# board [OPTION...] IMAGE
board() {
    timeout 60 "${tercet:?}" run --board leon3 "$@"
}

# qemu (-kernel | -bios) IMAGE
# Its time follows the count of instructions here, so the load on the host changes nothing.
qemu() {
    ulimit -c 0 # It aborts in error mode.
    timeout 60 qemu-system-sparc -M leon3_generic -display none -serial stdio -monitor none -nic none -no-reboot \
        -icount shift=5,sleep=off "$@"
}
