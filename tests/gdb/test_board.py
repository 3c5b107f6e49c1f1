"""GDB on the LEON3 board."""
from harness import Case, Server


class Board(Case):
    def test_a_session_through_interrupts(self):
        server = Server(self, "leon3")
        text = server.gdb("""
            break tick
            continue
            continue
            backtrace 2
            print ticks
            print/x $tbr
            x/x 0x80000314
            monitor traps
            monitor devices
            reverse-continue
            print ticks
            delete
            continue""")
        self.expect(text, r"^#0  tick \(type=22", r"^#1 .* in dispatch_trap ", r"= 1$", r"= 0x40000160$",
                    r"^0x80000314:\s0x0001869f", r"2  interrupt_level_6", r"^GPTIMER at 0x80000300", r"= 0$",
                    r"exited normally")
        self.assertEqual(server.status(), 0)
        self.assertEqual(server.process.stdout.read(), "Hello from a LEON3 with 8 windows\ntick 1\ntick 2\ntick 3\n")

    def test_a_call_from_gdb_may_spill_windows(self):
        server = Server(self, "leon3-bare")
        text = server.gdb("""
            tbreak descend if depth == 0
            continue
            print descend(20)
            up 13
            finish""")
        self.expect(text, "= 21$", r"Value returned is \$2 = 15$")
