# What the tests of debug share.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

# session STATUS ARGUMENT... <<< SCRIPT. A line that starts with '>' is a pattern for what the command before it prints,
# and one that starts with '!' for what it does not.
session() {
    local line options=() status=0 number=0 rest
    cat > script
    while IFS= read -r line; do
        [[ $line == [\>!]* ]] || options+=(-ex "echo @$((++number))" -ex "$line")
    done < script
    "$tercet" debug --batch "${options[@]}" "${@:2}" > output 2>&1 < /dev/null || status=$?
    local printed
    printed=$(< output)$'\n'
    number=0
    while IFS= read -r line; do
        if [[ $line != [\>!]* ]]; then
            rest=${printed#*"@$((++number))"$'\n'}
            rest=${rest%%"@$((number + 1))"$'\n'*}
        elif [[ $line == '>'* && ! $rest =~ ${line:2} || $line == '!'* && $rest =~ ${line:2} ]]; then
            printf '%s\ntercet debug %s: command %d fails "%s"\n' "$printed" "${*:2}" "$number" "$line"
            return 1
        fi
    done < script
    [[ $status == "$1" ]] || {
        printf '%s\ntercet debug %s: wanted status %d, got %d\n' "$printed" "${*:2}" "$1" "$status"
        return 1
    }
}
