"""window.py TERCET: opens the real window on an X server of its own, presses keys there and looks at the screen."""
import ctypes
import os
import select
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

TERCET = Path(sys.argv.pop(1))
ROMS = TERCET.parent / "roms"
PAINT = TERCET.parent / "tests/leon3/paint.elf"
WIDTH, HEIGHT, PATIENCE = 640, 480, 30
BLACK, BLUE, GREEN = 0, 0x0000ff, 0x00ff00
SPHERES = ["--global", "64,48", "--arg", "out:u8x12288", ROMS / "spheres.o"]


class Window(unittest.TestCase):
    """The screen has the window's size, and there is no window manager, so the one fills the other."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        server = cls.enterClassContext(subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-extension", "GLX",
             "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", cls.folder], stdout=subprocess.PIPE, text=True))
        cls.addClassCleanup(server.terminate)
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        for name in "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
            os.environ.pop(name, None)

    def start(self, command, *arguments):
        self.tercet = self.enterContext(subprocess.Popen([TERCET, command, "--display", *arguments], bufsize=0,
                                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(self.tercet.kill)

    def send(self, *lines):
        self.tercet.stdin.write("".join(f"{line}\n" for line in lines).encode())

    def read_line(self):
        self.assertTrue(select.select([self.tercet.stdout], [], [], PATIENCE)[0])
        return self.tercet.stdout.readline().decode().strip()

    def pixel(self, x, y):
        with open(self.folder / "Xvfb_screen0", "rb") as file:
            file.seek(4 * (x + (y - HEIGHT) * WIDTH), os.SEEK_END)
            return struct.unpack("<I", file.read(4))[0] & 0xffffff

    def wait_for(self, test, x=WIDTH // 2, y=HEIGHT // 2):
        """The test is a colour, or a function of one."""
        deadline = time.monotonic() + PATIENCE
        while not (test(self.pixel(x, y)) if callable(test) else test == self.pixel(x, y)):
            self.assertLess(time.monotonic(), deadline, f"the pixel at {x}, {y} stays {self.pixel(x, y):06x}")
            time.sleep(0.02)

    def xdotool(self, *words):
        return subprocess.check_output(["xdotool", *words], timeout=PATIENCE)

    def close(self):
        """As a window manager does it."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(None))
        window = int(self.xdotool("search", "--name", "Tercet$"))
        protocols, delete = (x11.XInternAtom(display, name, False) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = struct.pack("iLiPLLil", 33, 0, 0, 0, window, protocols, 32, delete).ljust(192, b"\0")
        x11.XSendEvent(display, window, False, 0, ctypes.create_string_buffer(client_message))
        x11.XCloseDisplay(display)

    def test_a_key_reaches_the_guest_and_changes_the_picture(self):
        self.start("run", "--board", "leon3", PAINT)
        self.send("k")
        self.wait_for(BLUE)
        for key, codes in [("a", "1c f0 1c"), ("Left", "e0 6b e0 f0 6b"), ("Shift_L", "12 f0 12"),
                           ("Escape", "76 f0 76"), ("Pause", "e1 14 77 e1 f0 14 f0 77")]:
            self.xdotool("key", key)
            self.assertEqual([self.read_line() for _ in codes.split()], codes.split())
            self.wait_for(int(codes[-2:], 16) << 16)
        self.close()
        self.assertEqual(self.tercet.wait(PATIENCE), 0)

    def test_the_demo_takes_keys(self):
        self.start("run", "--board", "leon3", ROMS / "planet.elf")
        self.wait_for(lambda colour: colour > 0x300000, 226, 228)  # the limb, by day
        self.xdotool("key", *["w"] * 8)
        self.wait_for(lambda colour: colour < 0x100000, 226, 228)
        self.xdotool("key", "Escape")
        self.assertEqual(self.tercet.wait(PATIENCE), 0)

    def test_the_guest_keeps_to_the_wall_clock(self):
        started = time.monotonic()
        self.start("run", "--board", "leon3", PAINT)
        self.send("s")
        self.assertEqual(self.tercet.wait(PATIENCE), 0)
        self.assertGreater(time.monotonic() - started, 1.9)

    def test_it_follows_the_debugger_on_a_board(self):
        self.start("debug", "--board", "leon3", PAINT)
        self.send("tbreak main", "continue", "set var job = 'k'", "break filled", "continue")
        self.wait_for(BLUE)
        self.send("continue")
        self.xdotool("key", "a")
        self.wait_for(0x1c0000)
        self.send("reverse-continue")
        self.wait_for(BLUE)
        self.send("continue")  # The key is replayed.
        self.wait_for(0x1c0000)
        self.send(f"set var screen.words[0][0] = {GREEN}")
        self.wait_for(GREEN, 0, 0)
        self.xdotool("search", "--name", "Tercet$", "windowsize", str(WIDTH // 2), str(HEIGHT))  # at the prompt
        self.wait_for(GREEN, 0, HEIGHT // 4)

    def test_a_kernel_shows_its_picture_until_escape(self):
        self.start("run", *SPHERES)
        self.wait_for(lambda colour: colour >> 16 > 2 * (colour & 255), 100, 260)  # the red sphere
        self.xdotool("key", "Escape")
        self.assertEqual(self.tercet.wait(PATIENCE), 0)

    def check_launch_in_both_directions(self, *arguments):
        self.start("debug", *arguments)
        self.send("continue")
        self.wait_for(lambda colour: colour != BLACK)
        self.send("reverse-continue")
        self.wait_for(BLACK)
        self.send("continue")
        self.wait_for(lambda colour: colour != BLACK)
        self.assertIsNone(self.tercet.poll())

    def test_it_follows_the_debugger_in_a_kernel(self):
        self.check_launch_in_both_directions(*SPHERES)

    def test_it_follows_the_debugger_in_a_shader(self):
        shaders = self.folder / "shaders.o"
        subprocess.run(["llc-19", "-mtriple=r600--", "-mcpu=rv770", "-filetype=obj", "-o", shaders,
                        Path(__file__).parent / "../cli/shaders.ll"], check=True)
        self.check_launch_in_both_directions("--kernel", "disc", "--global", "64,48", "--input", "-1,-1/2/0,2", shaders)

    def test_without_a_display_it_says_so(self):
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        for arguments in SPHERES, ["--board", "leon3", PAINT]:
            result = subprocess.run([TERCET, "run", "--display", *arguments], env=environment, text=True,
                                    stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
            self.assertEqual(result.returncode, 125)
            self.assertRegex(result.stderr, r"\Atercet: --display: there is no display.*--screenshot.*\n\Z")


unittest.main()
