"""Runs the examples of a Markdown page, in the current folder: transcripts.py [--update] PAGE

docs/testing.md says how an example is written.
"""
import difflib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

INDENT = "    "
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```\n|(?<=\n\n)    .*\n(?:\n*    .*\n)*", re.MULTILINE)
STEP = re.compile(r"^    \$ ((?:.*\\\n)*.*)\n((?:\n*    (?!\$ ).*\n)*)", re.MULTILINE)
SYNOPSIS = re.compile(r"\[.*|tercet .*\b[A-Z]{3}.*")
SCRIPT = re.compile(r"(?:scripts|bench|build)/.*?(?=  |$)")
DEBUGGERS = {"tercet debug": ("(tercet) ", "--batch", ""), "gdb-multiarch": ("(gdb) ", "-nx -batch", r"\n")}

background = []
faults = []


def with_typed_lines(command, lines):
    for debugger, (prompt, options, newline) in DEBUGGERS.items():
        for line in lines:
            if line.startswith(prompt):
                options += f" -ex {shlex.quote('echo ' + line + newline)} -ex {shlex.quote(line[len(prompt):])}"
        command = command.replace(debugger, f"{debugger} {options}", 1)
    return command


def output_of(command, wanted):
    if re.fullmatch(r"cat \S+", command) and not os.path.exists(command.split()[1]):
        Path(command.split()[1]).write_text("".join(line + "\n" for line in wanted))
        return wanted
    script = f"exec {command[:-2]}" if command.endswith(" &") else with_typed_lines(command, wanted) + "\nexit"
    process = subprocess.Popen(["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.STDOUT, text=True)
    background.append(process)
    if command.endswith(" &"):
        return [process.stdout.readline().rstrip() for _ in wanted]
    output = process.communicate()[0]
    if process.returncode and set(wanted) <= {"..."}:
        faults.append(f"'{command}' ends with status {process.returncode}:\n{output}")
    # Bash's own word on a command that a signal has ended is left out.
    return [line.rstrip() for line in output.splitlines() if not re.match(r"bash: (line \d+: )? *\d+ ", line)]


def text_of(lines):
    text = "".join(line.expandtabs() + "\n" for line in lines)
    return re.sub(r"0x[0-9a-f]{6,16}\b|(?<=[Cc]ount )\d{4,}|^\d+(?= \w+\()", "N", text, flags=re.MULTILINE)


def agree(wanted, got):
    pattern = re.sub(r"(?m)^ *\.\.\.\n|\.\.\.|[^.\n]+|[.\n]",
                     lambda part: r"(?:.*\n)*?" if part[0].endswith("...\n") else ".*" if part[0] == "..."
                     else re.escape(part[0]), text_of(wanted))
    return re.fullmatch(pattern, text_of(got))


def replay_step(step):
    wanted = [line[len(INDENT):] for line in step[2].splitlines()]
    got = output_of(step[1], wanted)
    if agree(wanted, got):
        return step[0]
    return f"{INDENT}$ {step[1]}\n" + "".join((INDENT + line).rstrip() + "\n" for line in got)


def take_code(code):
    name, _, text = code.partition("\n")
    if not re.fullmatch(r"// \S+", name):
        faults.append(f"this code does not start by naming its file:\n{code}")
    elif not os.path.exists(name[3:]):
        Path(name[3:]).write_text(text)
    elif "".join(text.split()) not in "".join(Path(name[3:]).read_text().split()):
        faults.append(f"{name[3:]} does not have:\n{text}")


def check_unprompted(line):
    """A script that takes long is only asked whether it knows its arguments."""
    if script := SCRIPT.match(line):
        words = shlex.split(script[0])
        if not os.access(words[0], os.X_OK):
            faults.append(f"there is no {words[0]}")
        elif not Path(words[0]).read_bytes().startswith(b"#!/bin/bash"):
            output_of(script[0] + " --help", [])
    elif line and not SYNOPSIS.fullmatch(line):
        faults.append(f"this is no transcript, synopsis or script: {line}")


def replay_block(block):
    if block["code"] is not None:
        if block["language"] != "text":
            take_code(block["code"])
    elif block[0].startswith(INDENT + "$ "):
        return STEP.sub(replay_step, block[0])
    else:
        for line in block[0].splitlines():
            check_unprompted(line.strip())
    return block[0]


def check_links(page, text):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", text):
        target = page.parent / (name or page.name)
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]
        if not target.exists() or anchor not in ("", *anchors):
            faults.append(f"the link to {name}#{anchor} leads nowhere")
    if page.name == "README.md":
        for other in page.parent.glob("docs/*.md"):
            if f"(docs/{other.name})" not in text:
                faults.append(f"no link leads to {other.name}")


def main(arguments):
    page = Path(arguments[-1])
    wanted = page.read_text()
    try:
        got = BLOCK.sub(replay_block, wanted)
    finally:
        for process in background:
            process.kill()
    check_links(page, wanted)
    if "--update" in arguments:
        page.write_text(got)
    elif got != wanted:
        faults.append("".join(difflib.unified_diff(wanted.splitlines(True), got.splitlines(True), "page", "run", n=1)))
    sys.exit("\n".join(f"{page.name}: {fault}" for fault in faults) or 0)


main(sys.argv[1:])
