"""terminal.py TERCET: the UART has the terminal as it is typed on, and gives it back however the run ends."""
import os
import pty
import resource
import select
import signal
import subprocess
import sys
import termios
import time
import unittest
from pathlib import Path

TERCET = Path(sys.argv.pop(1))
ECHO = TERCET.parent / "tests/leon3/echo.elf"
PATIENCE = 30

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Terminal(unittest.TestCase):
    def start(self):
        self.keyboard, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        self.modes = termios.tcgetattr(self.terminal)
        self.tercet = self.enterContext(subprocess.Popen(
            ["setsid", "--ctty", "env", "--default-signal", TERCET, "run", "--board", "leon3", ECHO],
            stdin=self.terminal, stdout=self.terminal))
        self.addCleanup(self.tercet.kill)
        self.expect(b"READY\r\n")
        deadline = time.monotonic() + PATIENCE
        while termios.tcgetattr(self.terminal) == self.modes:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def expect(self, wanted):
        text = b""
        while len(text) < len(wanted) and select.select([self.keyboard], [], [], PATIENCE)[0]:
            text += os.read(self.keyboard, len(wanted) - len(text))
        self.assertEqual(text, wanted)

    def expect_end(self, status):
        self.assertEqual(self.tercet.wait(PATIENCE), status)
        self.assertEqual(termios.tcgetattr(self.terminal), self.modes)

    def test_keys_come_at_once_and_without_an_echo(self):
        self.start()
        os.write(self.keyboard, b"a")
        self.expect(b"A")
        os.write(self.keyboard, b"\n.")
        self.expect_end(0)

    def test_ctrl_c(self):
        self.start()
        os.write(self.keyboard, b"\3")
        self.expect_end(-signal.SIGINT)

    def test_other_signals(self):
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGSEGV, signal.SIGPIPE:
            with self.subTest(number):
                self.start()
                self.tercet.send_signal(number)
                self.expect_end(-number)


unittest.main()
