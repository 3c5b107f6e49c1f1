"""pictures.py (write | check) FILE.png WIDTH HEIGHT EXPRESSION

The expression gives a pixel's channels, from 0 to 1, in terms of its place x, y and its centre u, v."""
import math
import struct
import sys
import zlib

CHANNELS = {0: 1, 2: 3, 6: 4}


def texel(x, y):
    """The test texture, which is 4 by 3."""
    return [value / 255 for value in (60 * x, 100 * y, 255 * ((x + y) % 2), 255 - 10 * x * y)]


def clamp(i, size):
    return min(max(i, 0), size - 1)


def repeat(i, size):
    return i % size


def nearest(u, v, wrap=clamp):
    return texel(wrap(math.floor(4 * u), 4), wrap(math.floor(3 * v), 3))


def linear(u, v, wrap=clamp):
    (x, right), (y, below) = divmod(4 * u - 0.5, 1), divmod(3 * v - 0.5, 1)
    corners = [(texel(wrap(x + i, 4), wrap(y + j, 3)), abs(1 - i - right) * abs(1 - j - below))
               for i in (0, 1) for j in (0, 1)]
    return [sum(colour[c] * weight for colour, weight in corners) for c in range(4)]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode(width, rows):
    header = struct.pack(">IIBBBBB", width, len(rows), 8, 6, 0, 0, 0)
    pixels = b"".join(bytes([0, *map(round, row)]) for row in rows)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")


def decode(file):
    width, height, depth, kind = struct.unpack(">IIBB", file[16:26])
    assert depth == 8
    data, at, step = b"", 8, CHANNELS[kind]
    while at < len(file):
        size, name = struct.unpack(">I4s", file[at:at + 8])
        data += file[at + 8:at + 8 + size] * (name == b"IDAT")
        at += size + 12
    stream = iter(zlib.decompress(data))
    above = [0] * step * (width + 1)
    for _ in range(height):
        method, row = next(stream), [0] * step
        for i in range(step * width):
            a, b, c = row[i], above[i + step], above[i]
            paeth = min((a, b, c), key=lambda guess: abs(a + b - c - guess))
            row.append((next(stream) + (0, a, b, (a + b) // 2, paeth)[method]) % 256)
        above = row
        yield row[step:]


def main(action, path, width, height, expression):
    width, height = int(width), int(height)
    shade = eval(f"lambda x, y, u, v: ({expression})")
    wanted = [[255 * min(max(value, 0), 1) for x in range(width)
               for value in shade(x, y, (x + 0.5) / width, (y + 0.5) / height)] for y in range(height)]
    with open(path, "wb" if action == "write" else "rb") as file:
        if action == "write":
            file.write(encode(width, wanted))
            return
        for y, (got, row) in enumerate(zip(decode(file.read()), wanted, strict=True)):
            if any(abs(a - b) > 0.51 for a, b in zip(got, row, strict=True)):
                sys.exit(f"{path}, {expression}: row {y} is {got}, not {[round(value) for value in row]}")


main(*sys.argv[1:])
