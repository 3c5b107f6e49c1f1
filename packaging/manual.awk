# Writes the manual page: its input, with each command's --help in place of @COMMANDS@.
# The environment has TERCET, which is the command, and VERSION.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function print_line(line,    gap) {
    if (line == "") {
        print ".PP"
    } else if (sub(/^(Usage: |       )tercet /, "tercet ", line)) {
        print ".HP\n.B " escaped(line) "\n.PP"
    } else if (sub(/^  -/, "-", line)) {
        gap = index(line, "  ")
        print ".TP\n.B " escaped(gap ? substr(line, 1, gap - 1) : line)
        if (sub(/^[^ ]+( [^ ]+)*  +/, "", line))
            print escaped(line)
    } else if (sub(/^        +/, "", line) || line !~ /^ /) {
        print escaped(line)
    } else {
        print ".EX\n" escaped(line) "\n.EE"
    }
}

function help(arguments, lines,    command, count) {
    command = "\"$TERCET\" " arguments " --help"
    for (count = 0; (command | getline lines[count + 1]) > 0;)
        count++
    if (close(command) || !count)
        exit 1
    return count
}

function print_command(name,    lines, count, i) {
    print ".SH TERCET " toupper(name)
    count = help(name, lines)
    for (i = 1; i <= count; i++)
        print_line(lines[i])
}

$0 == "@COMMANDS@" {
    count = help("", overview)
    for (i = 1; i <= count; i++)
        if (overview[i] ~ /^  [a-z]/ && split(overview[i], words))
            print_command(words[1])
    next
}

{
    sub(/@VERSION@/, ENVIRON["VERSION"])
    print
}
