# What the command's test scripts share. Each gets the path of tercet, and works in an empty folder.
set -euo pipefail

tercet=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    echo "$*" >&2
    exit 1
}

# expect_output ARGUMENT... <<< TEXT
expect_output() {
    "$tercet" "$@" > output < /dev/null
    diff -u - output
}

# expect_error STATUS TEXT ARGUMENT...: the command ends with that status, and one line that holds the text.
expect_error() {
    local status=0
    "$tercet" "${@:3}" > /dev/null 2> error || status=$?
    if [[ $status != "$1" || $(wc -l < error) != 1 || $(< error) != *"$2"* ]]; then
        echo "tercet ${*:3}: wanted status $1 and '$2', got status $status and '$(< error)'"
        return 1
    fi
}

# expect_end STATUS ARGUMENT...: leaves standard error in the file `error`.
expect_end() {
    local status=0
    { "$tercet" run "${@:2}" > output 2> error; } 2> /dev/null || status=$?
    if [[ $status != "$1" ]]; then
        echo "tercet run ${*:2}: wanted status $1, got $status and '$(< error)'"
        return 1
    fi
}

# expect_line FILE PATTERN
expect_line() {
    grep -Eq -- "$2" "$1" || {
        echo "no line matches '$2' in:"
        cat "$1"
        return 1
    }
}
