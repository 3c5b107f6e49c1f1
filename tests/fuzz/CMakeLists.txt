file(GLOB engine_sources CONFIGURE_DEPENDS engines/*.c)
add_executable(fuzz_engines ${engine_sources} grammar.c)
target_link_libraries(fuzz_engines PRIVATE libtercet)
# A rule names only the fields that it needs.
target_compile_options(fuzz_engines PRIVATE -Wno-missing-field-initializers)
set_target_properties(fuzz_engines PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME fuzz/engines COMMAND fuzz_engines 0 500)
