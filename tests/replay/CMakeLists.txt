add_executable(replay_jumps jumps.c)
target_link_libraries(replay_jumps PRIVATE debugger)
target_compile_definitions(replay_jumps PRIVATE TERCET="$<TARGET_FILE:tercet>")

# Guests with system calls, signals, threads, mappings and rewritten code, on each target that they are built for.
set(guests
    linux/address_space linux/files linux/futexes linux/leaves_traces linux/processes linux/signal_delivery
    linux/sparc_traps linux/sparc_v8_signals linux/x86_traps code/rewritten_through_alias
    sparc/signal_in_delay_slot x86/self_modifying_code x86/masked_accesses)
foreach(guest IN LISTS guests)
  read_setting(${PROJECT_SOURCE_DIR}/tests/guests/${guest}.c targets)
  foreach(target IN LISTS targets)
    add_test(NAME replay/${guest}.${target} COMMAND replay_jumps ${PROJECT_BINARY_DIR}/tests/guests/${guest}.${target})
    set_tests_properties(replay/${guest}.${target} PROPERTIES TIMEOUT 60)
  endforeach()
endforeach()

add_executable(test_replay programs.c)
target_link_libraries(test_replay PRIVATE debugger PkgConfig::CRITERION)
target_compile_definitions(test_replay PRIVATE GUESTS="${PROJECT_BINARY_DIR}/tests/guests")
add_test(NAME replay/programs COMMAND test_replay)
