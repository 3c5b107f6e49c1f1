"""The machine's own x86-64 programs, which must give the output that they give natively."""
import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.check import EVERYTHING, Check
from harness.tools import ROOT, BuildError, install_packages

PACKAGES = ("perl", "git", "gcc", "xz-utils", "luajit", "nodejs")

BASH = r"""
squares() { for ((i = 1; i <= 2000; i++)); do echo $((i * i % 1009)); done; }
squares | sort -n | uniq -c | sed 's/ \+/ /g' | tail -n 5
diff <(squares | head -n 3) <(seq 3) | tr '<>' '[]'
trap 'echo caught' USR1; kill -USR1 $$
sleep 60 & kill $!; wait $!; echo "status $?"
"""
COREUTILS = """
seq 50000 | shuf --random-source=/bin/bash | sort -g --parallel=2 > numbers
cp numbers copy; ln -s copy link; touch -d 2001-02-03 copy; stat -Lc '%s %F %y' link
for sum in cksum md5sum sha1sum sha256sum sha512sum b2sum wc; do $sum numbers; done
factor 18446744073709551617; /usr/bin/printf '%a %.30f\n' 0.1 1e-7; date -ud @1000000000
base64 copy | tac | cut -c 3-9 | head -n 3; od -Ax -tfL -N 64 copy; timeout 0.1 sleep 60; echo $?; ls
"""
PYTHON = """
import concurrent.futures, decimal, hashlib, json, math, random, re, socket, subprocess, zlib
random.seed(1)
values = [random.gauss(0, 1) for _ in range(20000)]
text = json.dumps(sorted(values)).encode()
print(math.fsum(map(math.erf, values)), decimal.Decimal(2).sqrt(), pow(3, 10 ** 20, 2 ** 521 - 1))
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    print(*pool.map(lambda name: hashlib.new(name, zlib.compress(text)).hexdigest(), ["sha1", "sha256", "sha512"]))
left, right = socket.socketpair()
left.send(subprocess.check_output(["echo", str(len(re.findall(rb"(\\d)\\1\\1", text)))]))
print(right.recv(99))
"""
PERL = r"""
use Digest::SHA 'sha256_hex'; use Math::BigInt; use POSIX;
my %seen; $seen{$_ * $_ % 997}++ for 1 .. 50000;
my $text = join ',', map { "$_=$seen{$_}" } sort { $a <=> $b } keys %seen;
$text =~ s/(\d+)=(\d+)/sqrt($1) * $2/ge;
print sha256_hex($text), ' ', Math::BigInt->new(50)->bfac, ' ', POSIX::tan(1), "\n";
if (open my $child, '-|') { print <$child> } else { print "from a child\n" }
"""
GIT = """
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost,DATE=2001-02-03T04:05:06Z}
git init -q -b main && seq 5000 > file && git add file && git commit -qm first
sed -i /7/d file && git commit -qam second && git gc -q && git fsck && git clone -q . clone && git -C clone log --stat
"""
GCC = 'gcc -O2 -pthread "$0" -o program && sha256sum program'
XZ = "seq 200000 > file; xz -k -3 -T3 --block-size=128KiB file; sha256sum file.xz; xz -dc -T2 file.xz | cmp - file"
LUAJIT = """
local bit, ffi = require "bit", require "ffi"
local cells, hash, sum, words = ffi.new("double[1000]"), 0, 0, {}
for i = 1, 3000000 do
    cells[i % 1000] = cells[(i + 1) % 1000] / 2 + math.sqrt(i)
    hash = i % 7 == 0 and bit.rol(hash, 5) or bit.bxor(hash, i)
end
for i = 0, 999 do sum = sum + math.sin(cells[i]); words[i + 1] = ("%x"):format(i * 7919) end
table.sort(words)
print(hash, ("%.17g"):format(sum), table.concat(words):sub(-40), pcall(error, "thrown"))
"""
NODE = """
const tree = depth => depth ? {left: tree(depth - 1), right: tree(depth - 1)} : {};
const count = node => node.left ? 1 + count(node.left) + count(node.right) : 1;
let sum = 0;
for (let i = 0; i < 20; i++) sum += count(tree(14));
for (let i = 0; i < 2e6; i++) sum = (sum * 31 + Math.sqrt(i)) % 1000003;
const text = JSON.stringify(tree(10)).replace(/l\\w+/g, word => word.toUpperCase());
require('zlib').gzip(text, (error, packed) =>
    console.log(sum, 7n ** 99n, require('crypto').createHash('sha256').update(packed).digest('hex')));
"""


def find(program: str, target: str) -> Path:
    path = shutil.which(program, path="/usr/bin:/bin") or shutil.which(program)
    if not path:
        raise BuildError(f"{program} is not installed")
    return Path(path)


def installed(target: str) -> Iterator[Check]:
    if target != "x86_64":
        return
    install_packages(*PACKAGES)
    runs: dict[str, list[str | Path]] = {
        "bash": ["bash", "-c", BASH], "coreutils": ["bash", "-c", COREUTILS], "python3": ["python3", "-c", PYTHON],
        "perl": ["perl", "-e", PERL], "git": ["bash", "-ec", GIT], "xz": ["bash", "-ec", XZ],
        "gcc": ["bash", "-c", GCC, ROOT / "roms/mandelbrot.c"], "luajit": ["luajit", "-e", LUAJIT],
        "node": ["node", "-e", NODE],
    }
    for name, (program, *arguments) in runs.items():
        yield Check(name, functools.partial(find, str(program)), arguments, EVERYTHING)
