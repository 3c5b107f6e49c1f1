#!/bin/bash
# The transcripts in the debugger's pages are real.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/cli/common.bash
source "$here/common.bash"

python3 "$here/transcripts.py" "$tercet" "$here"/../../docs/debug{,-guide}.md
