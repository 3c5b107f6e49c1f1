#!/bin/bash
# What GDB's scripts use: printf, commands, jump and handle.
# shellcheck source=tests/cli/debug.bash
source "$(dirname "$0")/debug.bash"

# script STATUS ARGUMENT... <<< COMMANDS
script() {
    { echo 'set context 0' && cat; } > script.gdb
    ends "$1" debug --batch -x script.gdb "${@:2}" < /dev/null
}

# printf gives what the guest's own does.
values='"%d|%5i|%-5u|%05x|%#X|%#o|%+hd|%hhd|%llx|%lld|%c%3c|%s|%8s|%-8s|%.2s|%p|%.3f|%12e|%G|%a|%.1Lf|100%%\t|\n",
    n, n, 7, 255, 255, 8, 70000, 200, big, -big, 65, text[1], text, pointer, "it", text, (void *)0, real, real,
    1e-10, 0.5, wide'
cat > print.c << END
#include <stdio.h>
int n = -42;
long long big = 0x123456789abc;
char text[] = "hello", *pointer = text + 2, bad[] = "a\033[2Jb\n";
float real = 2.5f;
long double wide = 1.5;
int main(void) { printf($values); }
END
for compiler in 'sparc64-linux-gnu-gcc -m32' x86_64-linux-gnu-gcc; do
    $compiler -g print.c -o print
    script 0 ./print <<< "start"$'\n'"printf ${values//$'\n'/}"$'\n'continue
    grep '^-42' output > lines
    [[ $(wc -l < lines) == 2 && $(uniq lines | wc -l) == 1 ]] || fail "printf differs: $(< output)"
done
session 2 ./print << 'END'
start
printf "%s%d %f %d\n", bad, (1, 2), n, real
> ^a\\x1b\[2Jb.2 -42\.000000 2.$
printf "first %d %d\n", 1
> ^tercet: the format needs more values
printf "%d\n", 1, 2
> more values than the format takes
printf "%n", &n
> '%n' is no conversion
printf "%*d", 1, 2
> '%\*' is no conversion
printf "50%"
> '%' is no conversion
printf "%99999d", 1
> at most
printf "%s", 8
> cannot access memory at address 0x8
printf text
> in double quotes
END

cat > loop.c << 'END'
int total;
static void add(int amount)
{
    total += amount;
}
int main(int argc, char **argv)
{
    for (int i = 0; i < (argc > 1 ? 20000 : 4); i++)
        add(i);
    if (argc > 2)
        *(volatile int *)8 = 1;
    total += 100;
    return total % 128;
}
END
sparc64-linux-gnu-gcc -g loop.c -o loop

# What follows a move is not run, and the commands run on the way back too.
script 0 ./loop << 'END'
break add
commands
  silent
  # a comment
  printf "up %d\n", amount
  continue
  echo never
end
info breakpoints
run
commands 1
silent
printf "down %d\n", amount
reverse-continue
end
reverse-continue
END
holds output $'        silent\n        printf "up %d\\n", amount\n        continue\n'
holds output $'up 0\nup 1\nup 2\nup 3\nThe program has exited with status 106.\ndown 3\ndown 2\ndown 1\ndown 0\nThe history'

# Their changes are part of the history.
script 0 ./loop << 'END'
tbreak add if amount == 3
watch total if total > 1000
commands 1
set var amount = 1000
continue
end
run
reverse-stepi
print amount
goto 1000
continue
END
holds output 'Temporary breakpoint 1, add (amount=3)'
holds output "\$1 = 1000"
[[ $(grep -c 'New value = 1003' output) == 3 ]] || fail "the change is not replayed: $(< output)"

# They do not nest, however many hits there are.
(ulimit -s 1024 && script 0 ./loop many) << 'END'
set $hits = 0
break add
commands
silent
set $hits++
continue
end
run
print $hits
END
holds output '= 20000'

script 2 ./loop <<< $'break add\ncommands\nprint 1'
holds error "script.gdb:4: 'commands' lacks its 'end'"
script 2 ./loop <<< $'break add\ncommands\nif amount\nend\nend'
holds error "script.gdb:4: unknown command 'if'"
script 2 ./loop <<< $'break add\ncommands\nprint nothing\ncontinue\nend\nrun\necho never'
[[ $(< error) == *"no symbol 'nothing'"* && $(< output) != *@(never|exited)* ]] || fail "it went on: $(< output)"
script 2 ./loop <<< commands
holds error 'no breakpoint yet'

# A jump stops at a breakpoint where it lands, drops a crash, and is replayed.
session 2 ./loop one two << 'END'
run
> SIGSEGV
break 12
jump 12
> ^Breakpoint 1, main .*loop.c:12
continue
> exited with status 84
reverse-continue
> loop.c:12
jump 13
> the past cannot be changed
delete
goto 0
continue
> exited with status 84
jump 12
> the program has ended
break 4
run
jump 4
> ^Breakpoint 2, add \(amount=0\)
continue
> ^Breakpoint 2, add \(amount=1\)
END
session 0 --arch sparc --asm 'ba away; inc %o0; away: inc 2, %o0; last: inc 4, %o0' << 'END'
stepi
> In a delay slot
jump last
> o0=0x4
END
session 2 --arch evergreen --asm 'MOV T0.X, 1' << 'END'
jump *0x10008
> cannot jump
handle SIGINT stop
> only a Linux program
END

cat > signals.c << 'END'
#include <signal.h>
static volatile int handled;
static void handle(int number) { handled++; }
int main(void)
{
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    raise(SIGUSR1);
    raise(SIGTERM);
    return handled;
}
END
sparc64-linux-gnu-gcc -g signals.c -o signals
session 2 ./signals << 'END'
handle SIGUSR1 nostop noprint pass
run
> ^The program has received SIGTERM
handle SIGTERM nopass
continue
> exited with status 2
handle usr1 stop nopass
reverse-continue
> received SIGUSR1
continue
> exited with status 2
run
> ^The program has received SIGUSR1
continue
> ^The program has received SIGUSR1
signal SIGUSR1
> received SIGTERM
continue
> exited with status 1
handle SIGUSR1 SIGTERM nostop print
start
next 4
> ^The program has received SIGUSR1..The program has received SIGUSR1..The program has received SIGTERM..10 +return
print handled
> = 0
handle all noprint pass
run
> ^The program has died of SIGTERM
handle SIGUSR1
> handle takes signals
handle SIGUSR1 stop SIGUSR2
> handle takes signals
handle SIGUSR3 stop
> unknown signal
END
