#!/bin/bash
# The OpenCL driver as clinfo sees it, and its settings.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

export OCL_ICD_VENDORS=$tercet.icd

clinfo > output 2> error
expect_line output 'Device Name +Tercet cypress$'
expect_line output 'Preferred work group size multiple.* 64$'
if [[ -s error ]] || grep -E '<.*(error|mismatch)' output; then
    cat error
    exit 1
fi

TERCET_GPU=CEDAR clinfo > output
expect_line output 'Preferred work group size multiple.* 32$'

# expect_refusal SETTING PATTERN
expect_refusal() {
    env "$1" clinfo --list > output 2> error
    expect_line error "$2"
    [[ $(wc -l < error) == 1 && $(< output) != *Device* ]]
}

expect_refusal TERCET_GPU=tahiti "^tercet: TERCET_GPU: unknown chip 'tahiti'; choose from .*cypress"
expect_refusal TERCET_GPU=rv770 "only shaders run on 'rv770'"
expect_refusal TERCET_ENGINE=fast "unknown engine 'fast'"
expect_refusal TERCET_CHECK=yes 'TERCET_CHECK is 0 or 1'
expect_refusal TERCET_LIMIT=-1 'TERCET_LIMIT needs a whole number'

nm -D --defined-only --format=just-symbols "$(< "$OCL_ICD_VENDORS")" > output
printf '%s\n' clGetExtensionFunctionAddress clIcdGetPlatformIDsKHR | diff - output
