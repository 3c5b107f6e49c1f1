#!/bin/bash
# At every instruction of a program, the backtrace is a true chain of calls back to main: in prologues, epilogues, delay
# slots, leaves, linkage tables and a signal's handler, with unwind tables and without.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cat > calls.c << 'EOF'
#include <signal.h>
#include <unistd.h>
#define APART __attribute__((noipa))
volatile int sink;
struct pair { long a[6]; };
APART int leaf(int n) { return n + sink; }
APART int padded(int n) { volatile int pad[40]; pad[n & 7] = n; return pad[n & 7]; }
APART struct pair paired(int n) { struct pair p = {{leaf(n)}}; return p; }
APART int sized(int n) { volatile char room[n + 1]; room[n] = 1; return padded(n) + room[n]; }
APART int deep(int n) { sink = n ? deep(n - 1) : sized(n) + paired(n).a[0]; return sink; }
APART void handler(int number) { sink = leaf(number); }
APART void informed(int number, siginfo_t *info, void *context) { sink = leaf(number); }
APART void signalled(int number) { kill(getpid(), number); sink++; }
APART void finished(void) { sink++; }
int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, 0);
    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = informed, .sa_flags = SA_SIGINFO}, 0);
    deep(9);
    signalled(SIGUSR1);
    signalled(SIGUSR2);
    finished();
    return 0;
}
EOF

{
    printf '%s\n' 'break deep' run delete
    for ((i = 0; i < 800; i++)); do printf '%s\n' stepi backtrace; done
} > commands

# Prints each backtrace as a line of names, up to the one in `finished`.
chains() {
    sed -nE 's/^#([0-9]+) +(0x[0-9a-f]+ in )?(<signal|[^ ]+).*/\1 \3/p' |
        awk '!$1 && NR > 1 { print chain; chain = "" } $2 == "finished" { print "finished"; exit } { chain = chain $2 " " }'
}

thunk='(_+[a-z0-9_.]*pc_thunk[a-z0-9.]* )?'
# The i386's library enters the kernel through a function of the loader, which has no name.
library='([?][?] |_dl_sysinfo_int80 )?[A-Za-z_]*(kill|getpid)(@plt)? '
calls="(((padded )?sized |(leaf )?paired )(deep ){10}|(deep ){0,10})"
signals="((((leaf )?(handler|informed) )?<signal )?$library)?signalled "

# check COMPILER...
check() {
    echo "$*"
    "$@" -Wl,-z,now calls.c -o calls
    { "$tercet" debug --batch -x commands ./calls 2> /dev/null || true; } > output
    chains < output > found || true
    if grep -Ev "^($thunk($calls|$signals)main |finished)$" found; then
        return 1
    fi
    expect_line found '^padded sized (deep ){10}main $'
    expect_line found '^leaf handler <signal '
    expect_line found '^leaf informed <signal '
    expect_line found '^finished$'
}

for compiler in x86_64-linux-gnu-gcc i686-linux-gnu-gcc sparc64-linux-gnu-gcc 'sparc64-linux-gnu-gcc -m32'; do
    for options in '-O2 -g' '-O2 -fno-asynchronous-unwind-tables' '-O0 -fno-asynchronous-unwind-tables'; do
        # shellcheck disable=SC2086
        check $compiler $options
    done
done
