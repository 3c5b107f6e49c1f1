"""GDB itself, through the server."""
import re
import signal

from harness import Case, Server, gdb, program


class EveryTarget:
    def test_a_session_forwards_and_backwards(self):
        server = Server(self, self.target)
        text = server.gdb("""
            break leaf
            continue
            backtrace
            next
            next
            delete
            print counter
            watch counter
            reverse-continue
            reverse-continue
            delete
            reverse-step
            reverse-finish
            rwatch limit
            continue
            delete
            awatch counter
            continue
            delete
            hbreak turn if i == 99998
            continue
            delete
            break triple
            continue
            info sharedlibrary
            finish
            tbreak printf
            continue
            delete
            reverse-continue
            continue""")
        self.expect(text, r"^Breakpoint 1, leaf \(value=40\)",
                    *[rf"^#{i + 1} .* in descend \(depth={i}\)" for i in range(14)], r"^#15 .* in main \(argc=1,",
                    r"counter \+= limit;", r"return counter;", r"= 45$",
                    r"Old value = 45\nNew value = 40", r"Old value = 40\nNew value = 0", r"descend \(depth=0\)",
                    r"read watchpoint 3: limit\n\nValue = 5", r"watchpoint 4: counter\n\nValue = 40",
                    r"^Breakpoint 5, turn \(i=99998\)", r"^Breakpoint 6, triple \(number=2\) at .*library.c",
                    r"Yes.*target:.*libc.so.6", r"Value returned is \$2 = 6", r"breakpoint 7.*, .*printf",
                    r"No more reverse-execution history", r"exited with code 0100")
        self.assertNotRegex(text, "Error|Unable")
        self.assertEqual(server.status(), 64)
        self.assertEqual(server.process.stdout.read(), "total 64\n")

    def test_changes_reach_the_guest(self):
        server = Server(self, self.target)
        text = server.gdb("""
            break leaf
            continue
            print add(30, 12)
            set var limit = 1
            delete
            up 3
            return 20
            backtrace 1
            detach""")
        self.expect(text, r"= 42$", r"^#0 .*descend \(depth=3\)", "detached")
        self.assertEqual(server.status(), 20 + 11 + 6)

    def test_a_core_file_holds_the_guest(self):
        server = Server(self, self.target)
        core = f"{server.program}.core"
        self.assertNotIn("failed", server.gdb(f"break triple\ncontinue\ngcore {core}"))
        frames = [r"^#1 .* in main \(argc=1,"] if isinstance(self, X86) else []
        self.expect(gdb("print counter\nbacktrace", server.program, core), "= 45$", *frames)

    def test_threads(self):
        server = Server(self, self.target, "threads")
        text = server.gdb("""
            break work
            continue
            info threads
            backtrace
            thread 1
            print own
            continue
            continue
            next
            print own - index
            reverse-continue
            reverse-continue
            delete
            continue""")
        self.assertEqual(sorted(re.findall(r"hit Breakpoint 1, work \(index=(\d)", text)[:3]), ["1", "2", "3"], text)
        self.expect(text, r"^\* \d +Thread .* work \(index", r" in worker \(", r"= 7$", r"turn\(-1\);", r"= 7$",
                    r"hit Breakpoint 1, work", r"hit Breakpoint 1, work", r"exited normally")

    def test_busy_threads_lose_no_hit_and_let_one_step(self):
        text = Server(self, self.target, "workers").gdb("""
            break turn
            ignore 1 100
            tbreak spin
            continue
            finish
            next
            next
            next
            thread 3
            stepi
            continue
            info breakpoints""")
        self.expect(text, r"turn\(round\);", r"spin\(\);", r"turn\(round\);", "exited normally", "already hit 30 times")

    def test_signals_are_passed_dropped_and_replaced(self):
        server = Server(self, self.target, "signals")
        text = server.gdb("""
            continue
            tbreak handler
            continue
            backtrace
            continue
            signal 0
            signal SIGUSR2
            handle SIGUSR1 nostop noprint pass
            continue""")
        self.expect(text, "received signal SIGUSR1", r"handler \(number=", "<signal handler called>", r" in main \(",
                    *["received signal SIGUSR1"] * 2, "exited with code 015")
        self.assertEqual(server.status(), 1 + 10 + 1 + 1)

    def test_a_step_passes_over_the_handler_of_a_silent_signal(self):
        steps = "stepi\nstepi\nstepi\nprint handled\n"
        text = Server(self, self.target, "signals").gdb(f"""
            handle SIGUSR1 nostop noprint pass
            tcatch syscall tgkill
            continue
            {steps}
            reverse-continue
            tcatch syscall tgkill
            continue
            {steps}
            continue""")
        self.expect(text, "= 1$", "= 1$", "exited with code 05")
        self.assertNotIn("handler", text)


class Sparc(EveryTarget):
    def test_steps_follow_delay_slots_and_annulled_branches(self):
        server = Server(self, self.target, "branches")
        path = [0, 4, 8, 16, 20, 28, 36, 40, 40, 44, 48]
        show = "\nprint (char *)$pc - (char *)branches"
        text = server.gdb("tbreak *branches\ncontinue" + show + ("\nstepi" + show) * (len(path) - 1) +
                          ("\nreverse-stepi" + show) * (len(path) - 1) + "\ncontinue")
        self.assertEqual([int(offset) for offset in re.findall(r"^\$\d+ = (\d+)$", text, re.M)], path + path[-2::-1])
        self.assertEqual(server.status(), 2 + 16 + 16 + 64)

    def test_live_windows_are_on_the_stack(self):
        save_area = "((long *)((char *)$sp + (sizeof(long) == 8 ? 2047 : 0)))"
        text = Server(self, self.target).gdb(f"""
            break leaf
            continue
            monitor windows
            set {save_area}[3] = 1234
            print $l3
            set $l4 = 77
            print {save_area}[4]
            up 2
            set $l5 = 555
            down
            finish
            print $l5""")
        self.expect(text, "current", "= 1234$", "= 77$", r"descend \(depth=1\)", "= 555$")


class X86(EveryTarget):
    def test_info_float_is_that_of_native_gdb(self):
        """But for the pointers and the opcode, which AMD's processors save only while an exception is pending."""
        def state(text):
            lines = text[text.index("R7:"):].splitlines()
            return [line for line in lines if not line.startswith(("Instruction Pointer", "Operand Pointer", "Opcode"))]

        script = "info float\nprint $mxcsr\nprint $cs"
        native = gdb(f"break *filled\nrun branches\n{script}", program(self.target))
        served = Server(self, self.target, "branches").gdb(f"""
            break *filled
            continue
            {script}
            print (int)&filled - $fioff""")
        self.expect(served, r"Special 0x7fff8000000000000000 \+Inf", "=>R4: Valid", "ZE", "Opcode: +0xddd8", "= 2$")
        self.assertEqual(state(served)[:-1], state(native))

    def test_float_and_vector_registers_can_be_written(self):
        text = Server(self, self.target, "branches").gdb("""
            break *filled
            continue
            set $st1 = 2.5
            set $ymm1.v8_int32 = {1, 2, 3, 4, 5, 6, 7, 8}
            monitor float
            stepi
            reverse-stepi
            print $st1
            print $ymm1.v8_int32
            print $xmm1.v4_int32""")
        self.expect(text, r"2\.5", r"= 2\.5$", r"= \{1, 2, 3, 4, 5, 6, 7, 8\}", r"= \{1, 2, 3, 4\}")

    def test_avx512_registers_can_be_written(self):
        last = "zmm7" if self.target == "i386" else "zmm31"
        text = Server(self, self.target).gdb(f"""
            set ${last}.v8_int64 = {{1, 2, 3, 4, 5, 6, 7, 8}}
            set $k7 = 0x8000000000000001
            stepi
            monitor vector {last} u64
            monitor registers k7
            print ${last}.v8_int64
            print/x $k7""")
        self.expect(text, "u64 1 2 3 4 5 6 7 8", "lanes 0,63", r"= \{1, 2, 3, 4, 5, 6, 7, 8\}", "= 0x8000000000000001")


class Sparc32plus(Sparc, Case):
    target = "sparc32plus"

    def test_the_state_beyond_v8(self):
        text = Server(self, self.target).gdb("""
            set $g1 = 0x9abcdef0
            set $g1h = 0x12345678
            set $f34 = 1.5
            monitor info registers
            print $f34""")
        self.expect(text, "0x123456789abcdef0", r"= 1\.5$")


class Sparc64(Sparc, Case):
    target = "sparc64"

    def test_a_crash_can_be_traced_back_and_ends_the_run(self):
        server = Server(self, self.target, "crash")
        text = server.gdb("continue\nreverse-stepi\ncontinue\nmonitor origin $g1\ncontinue\ncontinue")
        self.expect(text, *["received signal SIGBUS"] * 3, "terminated with signal SIGBUS")
        self.assertEqual(server.status(), -signal.SIGBUS)

    def test_monitor_moves_through_history(self):
        text = Server(self, self.target).gdb("""
            break triple
            continue
            monitor origin counter
            maintenance flush register-cache
            maintenance flush dcache
            frame
            print counter
            monitor goto 5
            monitor history
            monitor goto end
            monitor origin nothing
            monitor frobnicate
            maintenance flush register-cache
            maintenance flush dcache
            frame""")
        self.expect(text, r"^#0 .*leaf \(value=40\)", "= 40$", "^At count 5. History runs from 0 to", "nothing",
                    "no command 'frobnicate'", r"^#0 +triple")


class I386(X86, Case):
    target = "i386"

    def test_gdb_needs_no_file_and_catches_calls(self):
        server = Server(self, self.target)
        text = gdb(f"target remote {server.address}\ncatch syscall write\ncontinue\ncontinue\nprint $eax\nbacktrace")
        self.expect(text, r"call to syscall write", r"returned from syscall write", "= 9$")
        self.assertEqual(server.status(), -signal.SIGKILL)


class X86_64(X86, Case):
    target = "x86_64"

    def test_a_jump_stops_at_a_breakpoint_where_it_lands(self):
        text = Server(self, self.target).gdb("tbreak main\ncontinue\ntbreak *add\njump *add")
        self.expect(text, r"^Temporary breakpoint 2, add")


class SparcV8(Case):
    def test_backtrace_and_watch(self):
        server = Server(self, "sparc")
        text = server.gdb("watch counter\ncontinue\nbacktrace\nreverse-continue\ndelete\ncontinue")
        self.expect(text, "New value = 1", r"^#13 .*descend \(depth=13\)", r"^#14 .* in main", "New value = 0")
        self.assertEqual(server.status(), 14)
