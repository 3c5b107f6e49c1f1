#!/bin/bash
# Expressions print what GDB prints: for a running x86-64 program, and for the initial data of every other target.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"
export LC_ALL=C.UTF-8

cat > values.c << 'EOF'
enum colour { RED, GREEN = 5, BLUE, BELOW = -2 };
enum flags { FIRST = 1, SECOND = 2, FOURTH = 8 };
typedef struct point { int x, y; } point_t;
struct shape {
    const char *name;
    point_t corners[2];
    enum colour colour;
    unsigned small : 3;
    int negative : 5;
    unsigned long long wide : 40;
    union { float ratio; unsigned bits; };
    struct shape *next;
    int (*measure)(const struct shape *, int);
    char tag[8];
};
int area(const struct shape *shape, int scale);
struct shape square = {"square", {{1, 2}, {3, -4}}, BLUE, 5, -7, 0x123456789a, {1.5f}, &square, area, "abc"};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, zeros[300] = {1, 2}, (*row)[3] = grid + 1;
char line[64] = "tab\t\"quoted\" \\ \033[2J \xff caf\xc3\xa9", *words[] = {"one", "", 0, (char *)8};
unsigned char byte = 200;
short shorts[12] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 7};
long long large = -5000000000;
float tenth = 0.1f, specials[] = {1 / 0.f, -0.f, __builtin_nanf("")};
double third = 1. / 3;
long double half = 0.5L;
_Complex double turn = 1 + 2i;
_Bool truth = 1;
enum flags both = FIRST | FOURTH, odd = 17;
char *const volatile fixed = line;
__thread int own = 42;

int area(const struct shape *shape, int scale)
{
    static int calls = 3;
    point_t size = {shape->corners[1].x - shape->corners[0].x, 6};
    int sums[scale];
    register int product = size.x * size.y;

    for (int i = 0; i < scale; i++) {
        double part = i / 2.;
        sums[i] = product * part;
    }
    return sums[scale - 1] + calls + product; /* stop */
}

int main(void)
{
    int scale = 3;
    return area(&square, scale) != 27;
}
EOF

cat > data << 'EOF'
print square
print/x square
print &square
print *square.next->next
print square.corners[1].y * 2 + square.negative
print square.wide
print square.ratio
print square.measure
print *square.measure
print *square.name@3
print &square.corners[1]
print &square.tag
print &square.tag[1]
print area
print grid
print *row
print row
print &grid[1][2] - &grid[0][0]
print grid[0][1]@3
print zeros
print line
print/d square.tag
print words
print byte
print/c byte
print/t byte
print/o byte
print/z byte
print byte + 1
print shorts
print/u shorts[0]
print large / 7
print large % 7
print large >> 3
print tenth
print specials
print third * 3 == 1
print third
print half
print turn
print truth
print both
print odd
print BELOW
print (enum colour) 6
print (enum colour) 9
print (char) 321
print (unsigned short) -1
print (int) -2.9
print (point_t *) &grid
print {point_t} &grid
print *(int (*)[2]) &grid
print/a &grid[1]
print -1 < 1u
print -7 / 2
print 1 ? 2 : 3
print 0 && 1 / 0
print 0x10 | 010 ^ 0b11 & ~1
print 1e3 + .5f
print 'a'
print '\n'
print "text"
print sizeof square
print sizeof (long double)
print sizeof (struct point [3])
print area::calls
print $
print $$2
print $1.corners[0]
print $kept = square.corners[1]
print $kept.y
print $never
whatis square.corners
whatis square.measure
whatis &grid
whatis fixed
whatis point_t
whatis byte + 1
whatis tenth * 2
ptype square
ptype point_t
ptype enum colour
ptype area
ptype &square.corners[0]
EOF

cat > frame << 'EOF'
info locals
print scale
print *shape
print size
print sums
print sizeof sums
print own
print scale += 2
print size.x = 9.9
print square.negative = -3
print square.small++
print square.corners[0] = size
print square
print third = 7
print product = -1
info locals
print main::scale
EOF

# Each command's output follows the last line that names the stop.
results() {
    sed '0,/^results$/d'
}

# compare_data COMPILER...
compare_data() {
    "$@" -g -no-pie values.c -o values
    gdb-multiarch -nx -batch -x data values > wanted
    "$tercet" debug --batch -ex starti -ex 'echo results\n' -x data ./values | results | diff -u wanted -
}

stop=$(grep -n 'stop' values.c | cut -d: -f1)
without_addresses() {
    results | sed -E 's/0x[0-9a-f]{4,}/ADDRESS/g'
}

run_frame() {
    "$@" -ex "break values.c:$stop" -ex run -ex 'echo results\n' -x frame ./values | without_addresses
}

x86_64-linux-gnu-gcc -g values.c -o values
run_frame gdb-multiarch -nx -batch -iex 'set debuginfod enabled off' -iex 'set startup-with-shell off' > wanted_frame 2> /dev/null
[[ $(wc -l < wanted_frame) -gt 20 ]]
run_frame "$tercet" debug --batch | diff -u wanted_frame -

for compiler in 'x86_64-linux-gnu-gcc' 'i686-linux-gnu-gcc -gdwarf-2' 'sparc64-linux-gnu-gcc' 'sparc64-linux-gnu-gcc -m32 -gdwarf-4'; do
    echo "$compiler"
    # shellcheck disable=SC2086
    compare_data $compiler
    run_frame "$tercet" debug --batch | diff -u wanted_frame -
done
