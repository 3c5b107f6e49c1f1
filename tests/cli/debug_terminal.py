"""Types at `tercet debug`, for debug_terminal.sh."""
import os
import pty
import re
import select
import signal
import sys
import termios
import time

PROMPT = r"\(tercet\) "


class Session:
    def __init__(self, *arguments, **environment):
        self.pid, self.screen = pty.fork()
        if not self.pid:
            os.execve(sys.argv[1], ["tercet", "debug", *arguments],
                      {"TERM": "xterm", "INPUTRC": "/dev/null", **environment})
        self.unread = ""
        self.type("", PROMPT)

    def type(self, keys, pattern):
        """Returns what appears, up to the end of the pattern."""
        os.write(self.screen, keys.encode())
        while not (match := re.search(pattern, self.unread, re.DOTALL)):
            assert select.select([self.screen], [], [], 30)[0], f"{keys!r}: no {pattern!r} in {self.unread!r}"
            self.unread += os.read(self.screen, 4096).decode()
        seen, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return seen

    def ask(self, keys, pattern):
        return self.type(keys, pattern + ".*?" + PROMPT)

    def ends_with(self, status):
        assert os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]) == status
        modes = termios.tcgetattr(self.screen)[3]
        assert modes & termios.ECHO and modes & termios.ICANON, "the terminal is not as it was"


def test_editing():
    s = Session("--arch", "sparc", "--asm", "inc %o0; inc %o0; inc %o0; inc %o0; nop")
    assert "\033[33m" in s.ask("stepi\n", "o0=0x1")
    s.ask("\n", "o0=0x2")
    s.ask("\033[A\n", "o0=0x3")
    s.ask("reverse-stepi\n", "o0=0x2")
    s.ask("info win\t\n", "current")
    s.ask("print $np\t\n", "= .*0x1000c")
    s.ask("info registers fs\t\n", "RD=nearest")
    s.type("reverse-f\t", "reverse-finish ")
    s.type("\003", PROMPT)
    s.ask("x/i 0x10000\n", "0x10000:")
    s.ask("\n", "0x10004:")
    s.type("\004", "quit")
    s.ends_with(0)


def test_ctrl_c_drops_the_line_whatever_readline_is_doing():
    s = Session("--arch", "sparc", "--asm", "nop")
    s.type("mistake", "mistake")
    s.type("\023s", "")
    time.sleep(0.2)  # so that readline is writing the echo, which Ctrl-S holds up
    s.type("\003", PROMPT)
    s.ask("print 6 * 7\n", "= 42")
    s.type("\022print", "reverse-i-search")
    s.type("\003", "\n.*" + PROMPT)
    s.ask("print 8\n", r"\$2 = 8")
    s.type("\004", "quit")
    s.ends_with(0)


def test_ctrl_c_before_the_move_starts():
    s = Session("--arch", "sparc", "--asm", "again: ba again; nop")
    os.mkfifo("script")
    s.type("source script\n", "")
    with open("script", "w") as script:
        s.type("\003", r"\^C")
        script.write("continue\n")
    s.ask("", "Interrupted")
    s.ask("stepi\n", "0x10004")
    s.type("\004", "quit")
    s.ends_with(0)


def test_breakpoint_commands():
    s = Session("--arch", "sparc", "--asm", "again: ba again; inc %o0")
    s.ask("break again\n", "Breakpoint 1")
    for line in "commands", "silent", "", 'printf "turn %d\\n", $o0', "continue":
        s.type(line + "\n", "\n.*?> ")
    s.ask("end\n", "")
    s.type("continue\n", "turn 100")
    s.ask("\003", "Interrupted")
    s.type("\004", "quit")
    s.ends_with(0)


def test_interrupts():
    s = Session("./spin", NO_COLOR="1")
    s.type("run\n", "ready")
    assert not re.search(r"\033\[\d+m", s.ask("\003", "Interrupted"))
    s.ask("set var spinning_f\t= 0\n", "spinning_forever")
    s.type("continue\n", "reading")
    time.sleep(0.2)  # so that the guest is blocked
    s.ask("\003", "Interrupted")
    s.type("continue\n", "continue\r\n")
    s.ask("A", "exited with status 65")
    s.type("quit\n", "quit")
    s.ends_with(0)


def test_a_fatal_signal_restores_the_terminal():
    for is_running in False, True:
        s = Session("./spin")
        if is_running:
            s.type("run\n", "ready")
        os.kill(s.pid, signal.SIGTERM)
        s.ends_with(-signal.SIGTERM)


test_editing()
test_ctrl_c_drops_the_line_whatever_readline_is_doing()
test_ctrl_c_before_the_move_starts()
test_breakpoint_commands()
test_interrupts()
test_a_fatal_signal_restores_the_terminal()
