file(GLOB engine_sources CONFIGURE_DEPENDS engines/*.c)
# A rule names only the fields that it needs.
add_compile_options(-Wno-missing-field-initializers)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT TERCET_FUZZ)
  add_executable(fuzz_engines ${engine_sources} grammar.c)
  target_link_libraries(fuzz_engines PRIVATE libtercet)
  add_test(NAME fuzz/engines COMMAND fuzz_engines 0 500)
  # These give lockstep a region that is only the guard of a LEON instruction.
  foreach(seed IN ITEMS 2425 4567)
    add_test(NAME fuzz/engines_${seed} COMMAND fuzz_engines ${seed} 1)
  endforeach()
  # Only so that the linter knows how the rest are compiled.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL confine.c debugger.c files.c loaded.c patient.c text.c)
  target_link_libraries(fuzzers PRIVATE libtercet)
  return()
endif()

list(REMOVE_ITEM engine_sources ${CMAKE_CURRENT_SOURCE_DIR}/engines/seeded.c)
set_source_files_properties(${engine_sources} grammar.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
add_executable(fuzz_engines ${engine_sources} grammar.c)
add_executable(fuzz_files files.c loaded.c patient.c)
add_executable(fuzz_text text.c)
add_executable(fuzz_debugger debugger.c loaded.c patient.c)

# The command, without its main.
list(REMOVE_ITEM command_sources ${PROJECT_SOURCE_DIR}/cli/main.c)
add_library(commands STATIC ${command_sources})
target_include_directories(commands PRIVATE $<TARGET_PROPERTY:tercet,INCLUDE_DIRECTORIES>)
target_compile_definitions(commands PRIVATE $<TARGET_PROPERTY:tercet,COMPILE_DEFINITIONS>)
get_target_property(libraries tercet LINK_LIBRARIES)
target_link_libraries(commands PUBLIC ${libraries})

target_link_libraries(fuzz_engines PRIVATE libtercet)
target_link_options(fuzz_engines PRIVATE -fsanitize=fuzzer)
add_custom_target(fuzzers)
add_dependencies(fuzzers fuzz_engines)
foreach(fuzzer fuzz_files fuzz_text fuzz_debugger)
  target_sources(${fuzzer} PRIVATE confine.c)
  target_link_libraries(${fuzzer} PRIVATE commands)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer
                      LINKER:--wrap=open,--wrap=open64,--wrap=fopen,--wrap=access,--wrap=stat,--wrap=symbols_refresh)
  add_dependencies(fuzzers ${fuzzer})
endforeach()
