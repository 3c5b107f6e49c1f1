cmake_minimum_required(VERSION 3.25)
project(SparcEmitter C)

find_package(Tercet 0.1 REQUIRED)
option(STATIC_TERCET "Link the static library" OFF)

add_executable(test_emitter emitter.c test_emitter.c)
target_link_libraries(test_emitter PRIVATE $<IF:$<BOOL:${STATIC_TERCET}>,Tercet::tercet_static,Tercet::tercet>)

enable_testing()
add_test(NAME emitter COMMAND test_emitter)
