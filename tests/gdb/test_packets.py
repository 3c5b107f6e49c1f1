"""The socket and the packets, from a client that makes mistakes."""
import os
import random
import signal
import socket
import stat
import subprocess
import time

from harness import FOLDER, TERCET, TIMEOUT, Case, Server, program


class Client:
    def __init__(self, test, server):
        host, _, port = server.address.rpartition(":")
        self.socket = socket.socket(socket.AF_INET if host else socket.AF_UNIX)
        test.addCleanup(self.socket.close)
        self.socket.settimeout(TIMEOUT)
        self.socket.connect((host, int(port)) if host else port)

    def send(self, body):
        self.socket.sendall(b"$%s#%02x" % (body, sum(body) % 256))
        assert self.socket.recv(1) == b"+"

    def receive(self):
        packet = b""
        while packet[-3:-2] != b"#":
            piece = self.socket.recv(1)
            assert piece, "the server has closed the connection"
            packet += piece
        assert packet[:1] == b"$" and int(packet[-2:], 16) == sum(packet[1:-3]) % 256, packet
        return packet[1:-3]

    def ask(self, body):
        self.send(body)
        while (reply := self.receive()).startswith(b"O") and reply != b"OK":
            pass
        return reply


MALFORMED = [
    b"m", b"m1", b"m1,", b"mzz,4", b"m0,4", b"mffffffffffffffff,10", b"m11111111111111111,1", b"M0,4:00", b"M0,1:0g",
    b"M0,ffffffffffffffff:", b"X0,2:}", b"X0,1:ab", b"p", b"p999", b"P0", b"P0=1", b"P999=00", b"G", b"G00", b"g0",
    b"Z0", b"Z0,1", b"Z2,0,0", b"Z2,0,ffffffffffffffff", b"Z0,4,4;X9,00", b"Z0,4,4;Xffffffff,", b"z0,", b"Hg77777777",
    b"Hgp", b"T77777777", b"vCont", b"vCont;", b"vCont;x", b"vCont;C", b"vCont;Cfe", b"vCont;r1", b"vCont;c:77777777",
    b"Cffffffffff", b"bcx", b"Dx", b"kx", b"qRcmd,0", b"qRcmd,zz", b"qRcmd," + b"41" * 5000, b"QPassSignals:;;",
    b"QCatchSyscalls:", b"qXfer:features:read:other.xml:0,10", b"qXfer:auxv:read::0", b"m\0", b"q" * 1000000,
    b"Z",
]


class Packets(Case):
    def start(self, *arguments, target="sparc64"):
        self.server = Server(self, target, *arguments)
        return Client(self, self.server)

    def test_a_malformed_packet_is_refused_and_changes_nothing(self):
        client = self.start()
        registers = client.ask(b"g")
        for packet in MALFORMED:
            self.assertEqual(client.ask(packet), b"E01", packet[:40])
        for packet in [b"", b"vMustReplyEmpty", b"qCRC:0,1", b"Z9,0,1", b"\xff\xfe"]:
            self.assertEqual(client.ask(packet), b"", packet)
        client.socket.sendall(b"noise\x03$g#00")
        self.assertEqual(client.socket.recv(1), b"-")
        client.socket.sendall(b"$cut short")
        self.assertEqual(client.ask(b"g"), registers)
        client.socket.sendall(b"-")
        self.assertEqual(client.receive(), registers)
        self.assertEqual(client.ask(b"c"), b"W40")

    def test_random_packets_and_conditions_do_no_harm(self):
        client = self.start(target="sparc")
        rng = random.Random(1)
        starts = [b"m", b"p", b"z", b"Z", b"H", b"T", b"qXfer:auxv:read::", b"vFile:pread:", b"vFile:open:", b"qRcmd,"]
        for _ in range(2000):
            client.ask(rng.choice(starts) + bytes(rng.choices(b"0123456789abcdef,,,;:X-p.", k=rng.randrange(20))))
        pc = int(client.ask(b"p44"), 16)
        for _ in range(300):
            code = b"\x22\x00\x22\x01" + bytes(rng.choices(range(0x35), k=rng.randrange(12))) + b"\x27"
            self.assertEqual(client.ask(b"Z0,%x,4;X%x,%s" % (pc + 4, len(code), code.hex().encode())), b"OK")
            self.assertRegex(client.ask(b"s"), b"^T05")
            self.assertRegex(client.ask(b"bs"), b"^T05")

    def test_conditions_are_judged_in_the_server(self):
        client = self.start(target="sparc")
        pc = int(client.ask(b"p44"), 16)
        minus_seven = "22f91608"
        for code, value in [("220722020222030422010322050822020922010b", 2), (minus_seven + "220205", -3),
                            (minus_seven + "220207", -1), (minus_seven + "22010a", -4), (minus_seven + "2a04", 9),
                            (minus_seven + "220114", 1), (minus_seven + "220115", 0), ("220c220a0f220110220f1112", ~6),
                            ("220122022203330303", 4), ("220122022b03", 1), ("22092201320103", -8),
                            ("22052804", 25), ("2200220529", 0), ("22000e", 1),
                            ("220120000722082209", 9), ("260044", pc + 4), ("2600442204031722c00f", 0x40)]:
            for wanted in value, value + 1:
                whole = f"{code}25{wanted % 2 ** 64:016x}1327".encode()
                client.ask(b"Z0,%x,4;X%x,%s" % (pc + 4, len(whole) // 2, whole))
                client.ask(b"qSupported:swbreak+")
                self.assertEqual(b"swbreak" in client.ask(b"s"), wanted == value, code)
                client.ask(b"bs")

    def test_files_can_only_be_read(self):
        client = self.start()

        def open_file(path, flags=0):
            return client.ask(b"vFile:open:%s,%x,0" % (path.encode().hex().encode(), flags))

        os.mkfifo(f"{FOLDER.name}/fifo")
        self.assertEqual(open_file("/lib64/ld-linux.so.2"), b"F0")
        self.assertEqual(client.ask(b"vFile:pread:0,6,0"), b"F6;\x7fELF\x02\x02")
        self.assertEqual(client.ask(b"vFile:pwrite:0,0,x"), b"F-1,1e")
        self.assertEqual(open_file(self.server.program, 1), b"F-1,1e")
        self.assertEqual(open_file(f"{FOLDER.name}/fifo"), b"F-1,d")
        self.assertEqual(open_file(f"{FOLDER.name}/nothing"), b"F-1,2")
        self.assertEqual(client.ask(b"vFile:close:0"), b"F0")
        self.assertEqual(client.ask(b"vFile:pread:0,6,0"), b"F-1,9")

    def test_control_c_and_a_dropped_connection_stop_the_guest(self):
        client = self.start("loop")
        client.send(b"c")
        client.socket.sendall(b"\x03")
        self.assertRegex(client.receive(), b"^T02")
        for last_words in b"$c#63", b"$m10", b"$g#67" * 1000:
            client.socket.sendall(last_words)
            client.socket.close()
            self.server.await_waiting()
            client = Client(self, self.server)
        client.socket.close()
        self.expect(self.server.gdb("set var is_spinning = 0\ncontinue"), "exited with code 011")
        self.assertEqual(self.server.status(), 9)

    def test_control_c_reaches_a_blocked_guest_whose_registers_can_then_change(self):
        client = self.start("pause")
        while b"blocked" not in client.ask(b"qXfer:threads:read::0,1000"):
            client.send(b"c")
            time.sleep(0.1)
            client.socket.sendall(b"\x03")
            self.assertRegex(client.receive(), b"^T02")
        self.assertEqual(client.ask(b"P1=" + b"12" * 8), b"OK")
        self.assertEqual(client.ask(b"C0f"), b"X0f")
        self.assertEqual(self.server.status(), -signal.SIGTERM)

    def test_the_guest_has_no_socket(self):
        self.assertEqual(self.start("descriptors").ask(b"c"), b"W00")


class Sockets(Case):
    def refuses(self, where, text):
        result = subprocess.run([TERCET, "run", "--gdb", where, program("sparc")], capture_output=True, text=True,
                                timeout=TIMEOUT)
        self.assertEqual(result.returncode, 125)
        self.assertIn(text, result.stderr)

    def test_a_port_is_on_loopback(self):
        server = Server(self, "sparc")
        self.assertRegex(server.address, r"^127\.0\.0\.1:")
        self.refuses(server.address, "in use")
        self.refuses("65536", "at most 65535")
        self.refuses("elsewhere:0", "loopback only")

    def test_a_path_is_private_and_goes_at_the_end(self):
        path = f"{FOLDER.name}/socket"
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(path)
        server = Server(self, "sparc", where=path)
        self.assertEqual(stat.S_IMODE(os.stat(path).st_mode), 0o600)
        self.refuses(path, "in use")
        self.expect(server.gdb("continue"), "exited with code 016")
        self.assertEqual(server.status(), 14)
        self.assertFalse(os.path.exists(path))

        server = Server(self, "sparc", where=path)
        server.process.terminate()
        self.assertEqual(server.status(), -signal.SIGTERM)
        self.assertFalse(os.path.exists(path))

    def test_no_other_file_is_deleted(self):
        path = f"{FOLDER.name}/file"
        server = Server(self, "sparc", where=path)
        client = Client(self, server)
        os.remove(path)
        with open(path, "w") as file:
            file.write("precious")
        client.send(b"k")
        self.assertEqual(server.status(), -signal.SIGKILL)
        self.refuses(path, "not a socket")
        with open(path) as file:
            self.assertEqual(file.read(), "precious")
