#!/bin/bash
# library.sh PREFIX: the example builds against the library that lies there, in all four ways.
example=$(realpath "$(dirname "$0")/../../examples/sparc_emitter")
prefix=$1
libraries=$(dirname "$(find "$prefix" -name libtercet.a)")
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/../cli/common.bash" "$prefix/bin/tercet"

# Takes a program, and how many times it should name the shared library.
check() {
    LD_LIBRARY_PATH=$libraries "$1" | grep -x '1122 checks, 0 failures'
    [[ $(readelf -d "$1" | grep -c 'NEEDED.*libtercet') == "$2" ]] || fail "$1 has the wrong kind of library"
}

declared=$(grep -ho '^TC_API[^(]*' "$prefix"/include/tercet/*.h | grep -o 'tc_[a-z_]*$' | sort)
for library in "-D $libraries/libtercet.so" "-g $libraries/libtercet.a"; do
    diff <(nm "${library%% *}" --defined-only -j "${library#* }" | sort) - <<< "$declared" ||
        fail "${library#* } does not export just what the headers declare"
done
if nm -Duj "$libraries/libtercet.so" | grep -E '^(_?exit|abort|printf|puts|perror|sigaction|signal|stdout|stderr)@'; then
    fail "the library may print, exit or handle a signal"
fi

for static in 0 1; do
    cmake -S "$example" -B "cmake$static" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DSTATIC_TERCET=$static > /dev/null
    cmake --build "cmake$static" > /dev/null
    check "cmake$static/test_emitter" $((1 - static))
done

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags < <(pkg-config --cflags --libs tercet)
read -ra static_flags < <(pkg-config --cflags --static --libs tercet)
cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$example"/*.c "${flags[@]}" -o shared
check ./shared 1
cc "$example"/*.c "${static_flags[@]/#-ltercet/-l:libtercet.a}" -o static
check ./static 0
