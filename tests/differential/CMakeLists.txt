# The sandbox has no C library, and lies at an address that no test has a reason to form.
add_executable(differential_sandbox sandbox/main.c sandbox/switch.S)
target_include_directories(differential_sandbox PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(differential_sandbox PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all
                                                    -mgeneral-regs-only)
target_link_options(differential_sandbox PRIVATE -static -nostdlib -fno-sanitize=all
                                                 LINKER:-Ttext-segment=0x6b3d1c400000)

# The references depend on MXCSR and raise its flags, which an optimiser does not respect.
file(GLOB sources CONFIGURE_DEPENDS ../simde/*.c)
add_library(references OBJECT ${sources})
target_include_directories(references PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(references PRIVATE -O0 -g0 -frounding-math -Wno-psabi -fno-sanitize=all)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(differential ${sources})
add_dependencies(differential differential_sandbox)
target_compile_definitions(differential PRIVATE SANDBOX_PATH="$<TARGET_FILE:differential_sandbox>")
target_link_libraries(differential PRIVATE libtercet references m)
set_target_properties(differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Few states, so that a short run tries every form.
add_test(NAME differential COMMAND differential --count 6000000 --states 32 --cautious)
# Where the host has AVX-512, the JIT uses it. This tries the code for a host that has not.
add_test(NAME differential_avx2 COMMAND differential --count 1500000 --states 16 --only avx512 --cautious)
set_tests_properties(differential_avx2 PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512VL)
set_tests_properties(differential differential_avx2 PROPERTIES SKIP_RETURN_CODE 77)
