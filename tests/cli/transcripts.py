"""Replays the transcripts of Markdown files, in the current folder: transcripts.py [--update] TERCET FILE...

In an indented block, "$ cat NAME" writes the lines below it to that file, and any other "$ " line runs in the shell.
The "(tercet) " lines below `tercet debug` are its commands. All else is what must come out. Counts and long hex numbers
may differ, since they depend on the compiler and the environment.
"""
import difflib
import os
import re
import shlex
import subprocess
import sys

INDENT, PROMPT = "    ", "(tercet) "


def run(command, lines):
    if command.startswith("cat "):
        with open(command[len("cat "):], "w") as file:
            file.write("".join(line + "\n" for line in lines))
        return lines
    typed = [line[len(PROMPT):] for line in lines if line.startswith(PROMPT)]
    options = "".join(f" -ex {shlex.quote('echo ' + PROMPT + text)} -ex {shlex.quote(text)}" for text in typed)
    command = command.replace("tercet debug", "tercet debug --batch" + options, 1)
    result = subprocess.run(command, shell=True, text=True, timeout=60, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return result.stdout.splitlines()


def replay(match):
    lines = [line[len(INDENT):] for line in match[2].splitlines()]
    return match[0].partition("\n")[0] + "\n" + "".join(
        (INDENT + line).rstrip() + "\n" for line in run(match[1], lines))


def blurred(text):
    return re.sub(r"\b0x[0-9a-f]{6,16}\b|(?<=[Cc]ount )\d{4,}", "N", text).splitlines()


def main(arguments):
    updates = arguments[0] == "--update"
    tercet, *paths = arguments[updates:]
    os.environ["PATH"] = os.path.dirname(tercet) + ":" + os.environ["PATH"]
    for path in paths:
        with open(path) as file:
            wanted = file.read()
        got, count = re.subn(r"^    \$ (.*)\n((?:\n*    (?!\$ ).*\n)*)", replay, wanted, flags=re.MULTILINE)
        differences = list(difflib.unified_diff(blurred(wanted), blurred(got), path, "replayed", lineterm=""))
        if updates:
            with open(path, "w") as file:
                file.write(got)
        elif differences or not count:
            sys.exit("\n".join(differences) or f"{path} has no transcript")


main(sys.argv[1:])
