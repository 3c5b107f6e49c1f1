# What the scripts share. They work from the top of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get > /dev/null; then
        echo "Without apt-get, it is up to you to install the likes of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2> /dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}"
}

# Builds the given CMake target in build/. Any other arguments configure it.
build() {
    install_packages gcc g++ libc6-dev cmake ninja-build pkgconf libelf-dev libdw-dev libzydis-dev libjansson-dev \
        libpng-dev libreadline-dev libsdl2-dev uthash-dev ocl-icd-opencl-dev
    CMAKE_GENERATOR=Ninja cmake -B build --log-level=WARNING "${@:2}"
    cmake --build build --parallel "$(nproc)" --target "$1"
}

# The same, with the tests among the targets and no warning allowed.
build_for_tests() {
    install_packages libcriterion-dev libmpfr-dev gcc-multilib-sparc64-linux-gnu libc6-dev-sparc64-cross \
        gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386 libsimde-dev
    build "$1" -DBUILD_TESTING=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
}
