# The Debian package, which `cpack` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME tercet)
set(CPACK_PACKAGE_CONTACT "The Tercet authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "emulator and debugger for SPARC, x86 and AMD R600")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tercet runs programs and OpenCL kernels, debugs them forwards and backwards,
and checks an encoder's output by executing it. This package has the command,
the C library with its headers, and the OpenCL driver.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
# So that files which name the prefix get /usr, and not the folder in which the package is put together.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian.cmake)

# dpkg-shlibdeps finds what is linked. The rest is loaded, run or read only when a feature needs it.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsdl2-2.0-0, libc6-sparc64-cross, libc6-sparc-sparc64-cross, libc6-i386-cross")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-19, libclc-19, ocl-icd-libopencl1, gdb-multiarch, libzydis-dev")
include(CPack)
