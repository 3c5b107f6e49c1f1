# What the tests of exec and verify share.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# ends STATUS ARGUMENT...: leaves standard output in the file `output`, and standard error in `error`.
ends() {
    local status=0
    "$tercet" "${@:2}" > output 2> error || status=$?
    if [[ $status != "$1" ]]; then
        echo "tercet ${*:2}: wanted status $1, got $status"
        cat output error
        return 1
    fi
}

passes() {
    ends 0 exec --arch "$@"
}

# fails TEXT ARCH OPTION...
fails() {
    ends 1 exec --arch "${@:2}"
    holds output "$1"
}

refuses() {
    expect_error 2 "$1" exec --arch "${@:2}"
}

# holds FILE TEXT
holds() {
    [[ $(< "$1") == *"$2"* ]] || {
        echo "'$2' is not in:"
        cat "$1"
        return 1
    }
}
