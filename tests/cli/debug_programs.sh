#!/bin/bash
# tercet debug on Linux programs, for every guest.
guests=$(realpath "$(dirname "$0")/../guests")
# shellcheck source=tests/cli/debug.bash
source "$(dirname "$0")/debug.bash"

cat > deep.c << 'END'
int total, other;
static int leaf(int x)
{
    total += x;
    return x * 2;
}
static int descend(int depth)
{
    int local = depth;
    if (depth == 0)
        return leaf(21);
    local += descend(depth - 1);
    return local;
}
int main(void)
{
    int first = leaf(1);
    for (int i = 0; i < 300; i++)
        other += i;
    int second = descend(12);
    if (second == 120)
        *(volatile int *)8 = first;
    return 3;
}
END

check_program() {
    session 2 ./deep << 'END'
record
start
tbreak +3
> Temporary breakpoint 2 at .*deep.c:20
continue
> deep.c:20
break -16
> deep.c:4
break leaf
clear leaf
> ^Breakpoint 3 is deleted..Breakpoint 4 is deleted
clear leaf
> no breakpoint there
continue
> SIGSEGV
END
    session 0 ./deep << 'END'
break main
run
> Breakpoint 1, main \(\) at deep.c:17.17 +int first = leaf\(1\);.=> 0x.*Count [0-9]+\. Changed:
step
> leaf \(x=1\) at deep.c:4
finish
> main.*Value returned is \$1 = 2
next
> ^18 +for
break 19 if i == 250
continue
print other
> = 31125
delete
until 20
> deep.c:20
next
> ^21 +if
reverse-next
> ^20 +int second
print total
> = 1.$
tbreak leaf
continue
> Temporary breakpoint 3, leaf \(x=21\)
backtrace
> ^#0  leaf \(x=21\).*#1 .* descend \(depth=0\) at deep.c:11.*#13 .* descend \(depth=12\).*#14 .* main \(\) at deep.c:20.$
up 9
> #9 .* descend \(depth=8\)
print local
> = 8.$
finish
> descend \(depth=9\).*= 78
reverse-step
> descend \(depth=8\)
reverse-finish
> descend \(depth=9\).*12 +local \+=
nexti 2
reverse-nexti 2
> ^12 +local
step
next
watch local
watch total
continue
> Old value = 1.New value = 22.*leaf \(x=21\)
continue
> Old value = 8.New value = 78
continue
> Watchpoint 4 is deleted.*descend \(depth=9\)
continue
> SIGSEGV.*0x8.*deep.c:22
reverse-continue
> Old value = 1.New value = 22.*leaf \(x=21\) at deep.c:4
reverse-continue
> Old value = 0.New value = 1.*leaf \(x=1\) at deep.c:4
delete
continue
origin other
> deep.c:19
print i
> = 299
goto 0
> Count 0\.
reverse-stepi
> goes back no further
break deep.c:21
run
set var second = 0
continue
> exited with status 3
END
}

sparc64-linux-gnu-gcc -g -m32 -mcpu=v8 -ffreestanding -fno-pie -nostdlib -static "$guests/v8_start.S" deep.c -o deep
check_program
session 0 ./deep << 'END'
break leaf if x == 21
run
info windows
> Saves before a spill: 0\. Restores before a fill: 6
> =>w[0-7]  current  sp=0x[0-9a-f]+  #0 leaf.* live     sp=0x[0-9a-f]+  #6 descend.'-  w[0-7]  invalid
> invalid. +spilled  sp=0x[0-9a-f]+  #7 descend.* spilled  sp=0x[0-9a-f]+  #14 main
END
for compiler in 'sparc64-linux-gnu-gcc -m32' sparc64-linux-gnu-gcc i686-linux-gnu-gcc x86_64-linux-gnu-gcc; do
    $compiler -g deep.c -o deep
    check_program
done

cat > outside.c << 'END'
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
static void handle(int number) { printf("handled %d\n", number); }
static void *work(void *argument) { return argument; }
int main(int argc, char **argv)
{
    pthread_t thread;
    signal(SIGALRM, handle);
    raise(SIGALRM);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    for (volatile int i = 0; i < 3000000; i++) continue;
    puts(argv[argc - 1]);
}
END
sparc64-linux-gnu-gcc -g -pthread outside.c -o outside
session 2 ./outside -ex << 'END'
catch syscall wirte
> did you mean 'write'
break puts
> pending
catch signal alrm
catch syscall write
break work
run
> Catchpoint 2: signal SIGALRM
continue
> Thread 2.*Breakpoint 4, .*work
info threads
>   1 .*\* 2 .* work
thread 1
backtrace
> main \(argc=2
continue
> Breakpoint 1, .*puts
continue
> before system call write
continue
> ^handled 14.-ex.Catchpoint 3: after system call write
reverse-continue
continue
! handled
delete
break outside.c:13
reverse-continue
next
> ^14 +puts
delete
reverse-next
> ^13 +for
reverse-step
> ^12 +pthread_join
run one 'two three'
> two three.The program has exited with status 0
END

# The second library takes the place of the first.
cat > plugins.c << 'END'
#include <dlfcn.h>
static void use(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}
int main(void)
{
    use("./one.so", "one");
    use("./two.so", "two");
}
END
for name in one two; do
    x86_64-linux-gnu-gcc -shared -fpic -xc - -o $name.so <<< "void $name(void) {}"
done
x86_64-linux-gnu-gcc plugins.c -o plugins
session 0 ./plugins << 'END'
break one
run
> Breakpoint 1, .* one \(\)
continue
> exited
reverse-continue
> Breakpoint 1, .* one \(\)
END

# A handler has no call to go back to.
cat > handler.c << 'END'
#include <signal.h>
static void handle(int number) { (void)number; }
int main(void) { signal(SIGUSR1, handle); return raise(SIGUSR1); }
END
for compiler in sparc64-linux-gnu-gcc x86_64-linux-gnu-gcc; do
    $compiler -g handler.c -o handler
    session 0 ./handler << 'END'
break handle
run
reverse-finish
backtrace
> raise.* main
! handle \(
END
done
