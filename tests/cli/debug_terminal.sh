#!/bin/bash
# tercet debug on a real pseudo-terminal.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/cli/common.bash
source "$here/common.bash"

cat > spin.c << 'END'
#include <stdio.h>
#include <termios.h>
volatile int spinning_forever = 1;
int main(void)
{
    struct termios modes;
    tcgetattr(0, &modes);
    modes.c_lflag &= ~(ECHO | ICANON);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(0, TCSANOW, &modes);
    puts("ready");
    while (spinning_forever)
        continue;
    puts("reading");
    return getchar();
}
END
sparc64-linux-gnu-gcc -g -static spin.c -o spin
python3 "$here/debug_terminal.py" "$tercet"
