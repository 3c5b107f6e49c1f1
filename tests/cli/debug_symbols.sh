#!/bin/bash
# Names and lines: in a library that is loaded late, a separate debug file, optimised code and C++.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# session PROGRAM COMMAND...: leaves all output in the file `output`.
session() {
    local arguments=() command
    for command in "${@:2}"; do
        arguments+=(-ex "$command")
    done
    "$tercet" debug --batch "${arguments[@]}" "./$1" > output 2>&1 || true
}

cat > plugin.c << 'EOF'
int total = 40;
int add(int amount)
{
    total += amount;
    return total;
}
EOF
cat > host.c << 'EOF'
#include <dlfcn.h>
#include <errno.h>
#define APART __attribute__((noipa))
APART int last(int n) { errno = 33; return n; }
static inline int twice(int half) { return last(half + 1) * 2; }
APART int work(int given) { return twice(given * 3) + 1; }
int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((int (*)(int))dlsym(plugin, "add"))(2);
    dlclose(plugin);
    return work(7) != 45;
}
EOF

for compiler in x86_64-linux-gnu-gcc i686-linux-gnu-gcc sparc64-linux-gnu-gcc 'sparc64-linux-gnu-gcc -m32'; do
    echo "$compiler"
    objcopy=${compiler%%gcc*}objcopy
    $compiler -g -shared -fPIC plugin.c -o plugin.so
    $objcopy --only-keep-debug plugin.so plugin.debug
    $objcopy --strip-all --add-gnu-debuglink=plugin.debug plugin.so
    $compiler -g -O2 host.c -o host

    session host 'break plugin.c:5' 'break twice' run backtrace 'print total' continue backtrace 'print total' \
        'tbreak last' continue backtrace finish 'print errno' 'delete 2' 'break host.c:11' reverse-continue \
        reverse-continue 'print total + amount'
    expect_line output '^#0 .*add \(amount=2\) at plugin.c:5$'
    expect_line output '^[$]1 = 42$'
    expect_line output "no symbol 'total' here"
    expect_line output '^#0 .*twice \(half=21\) at host.c:5$'
    expect_line output '^#2 +work \(given=7\) at host.c:6$'
    expect_line output '^#3 .*main \(\) at host.c:12$'
    expect_line output '[$]2 = 22$'
    expect_line output '^[$]3 = 33$'
    expect_line output '^[$]4 = 44$'
done

# A debug file of another build is not believed.
echo >> plugin.debug
session host 'break add' run backtrace
expect_line output '^#0 .*add \(\) from .*plugin.so$'

cat > shapes.cc << 'EOF'
namespace geo {
int count = 4;
struct Base { int id = 7; };
struct Box : Base { int width = 3; int area(int &height) const; };
int Box::area(int &height) const { return width * height; }
}
int main() { int height = 5; return geo::Box().area(height) != 15; }
EOF
x86_64-linux-gnu-g++ -g shapes.cc -o shapes
session shapes 'break Box::area' run backtrace 'print *this' 'print width * height + id + geo::count'
expect_line output '^#0 .*geo::Box::area \(this=0x.*\) at shapes.cc:5$'
expect_line output '^[$]1 = \{<Base> = \{id = 7\}, width = 3\}$'
expect_line output '^[$]2 = 26$'

# Neither the loader's own copy nor the resolver is the function that the program calls.
echo '#include <string.h>
int main(int argc, char **argv) { return strlen(argv[0]) != 8; }' | x86_64-linux-gnu-gcc -x c - -o length
session length 'break strlen' run backtrace
expect_line output '^#0 .*strlen@plt '
expect_line output '^#1 .*main '
