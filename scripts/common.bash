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

# Builds the given CMake target in build/.
build() {
    install_packages gcc libc6-dev cmake ninja-build pkgconf libelf-dev libzydis-dev libjansson-dev uthash-dev \
        libcriterion-dev libmpfr-dev gcc-multilib-sparc64-linux-gnu libc6-dev-sparc64-cross gcc-i686-linux-gnu \
        libc6-dev-i386-cross libc6-i386 libpng-dev ocl-icd-opencl-dev libreadline-dev libdw-dev g++ libsdl2-dev
    CMAKE_GENERATOR=Ninja cmake -B build --log-level=WARNING
    cmake --build build --parallel "$(nproc)" --target "$1"
}
