add_executable(replay_jumps jumps.c)
target_link_libraries(replay_jumps PRIVATE debugger)
target_compile_definitions(replay_jumps PRIVATE TERCET="$<TARGET_FILE:tercet>")
