# A user's project, cross-compiled with Tercet as CMAKE_CROSSCOMPILING_EMULATOR. CMake runs a guest at each stage.
cmake_minimum_required(VERSION 3.25)
project(CrossProject C)

try_run(status built SOURCES ${PROJECT_SOURCE_DIR}/byte_order.c RUN_OUTPUT_VARIABLE output ARGS one two)
if(NOT status EQUAL 2 OR NOT output STREQUAL "big-endian\n")
  message(FATAL_ERROR "try_run gave status '${status}' and output '${output}'")
endif()

add_executable(byte_order byte_order.c)
add_custom_target(run_in_build ALL COMMAND byte_order)

enable_testing()
add_test(NAME byte_order COMMAND byte_order)
set_tests_properties(byte_order PROPERTIES PASS_REGULAR_EXPRESSION "^big-endian")
