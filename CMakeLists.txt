cmake_minimum_required(VERSION 3.25)
project(Tercet VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()
# Assertions stay on: a broken invariant must stop a run, not bend its result.
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL)
  string(REPLACE " -DNDEBUG" "" CMAKE_C_FLAGS_${type} "${CMAKE_C_FLAGS_${type}}")
endforeach()
add_compile_options(-Wall -Wextra -fno-strict-aliasing -fvisibility=hidden)
# Unlike GCC, Clang warns of missing fields even where the last initialiser is designated.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
add_compile_definitions(_GNU_SOURCE HASH_NONFATAL_OOM=1 TERCET_VERSION="${PROJECT_VERSION}")
option(TERCET_FUZZ "Build the fuzzers, with Clang, under ASan and UBSan" OFF)
if(TERCET_FUZZ)
  # The check that is left out would refuse to add 0 to a null pointer, as a loop over an empty array does.
  string(APPEND CMAKE_C_FLAGS " -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow"
                              " -fno-sanitize-recover=all")
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(SDL2 REQUIRED sdl2>=2.0.22) # for its headers: --display loads the library
find_library(ZYDIS Zydis REQUIRED)
# Static, where there is a choice: each shared library slows the start of every guest.
find_library(PNG NAMES libpng16.a png16 REQUIRED)
find_library(JANSSON NAMES libjansson.a jansson REQUIRED)
find_library(DW NAMES libdw.a dw REQUIRED)
find_library(READLINE NAMES libreadline.a readline REQUIRED)
find_library(TINFO NAMES libtinfo.a tinfo REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     decode/*.c mem/*.c cpu/*.c jit/*.c machine/*.c system/*.c system/*.S)
list(FILTER library_sources EXCLUDE REGEX /system/opencl/[^/]*$)
list(FILTER library_sources EXCLUDE REGEX /machine/api/[^/]*$)
file(GLOB api_sources CONFIGURE_DEPENDS machine/api/*.c)
add_library(api OBJECT ${api_sources})
target_include_directories(api PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# All of Tercet, for the command and the tests. cmake/library.cmake makes the public library from it.
add_library(libtercet STATIC ${library_sources} $<TARGET_OBJECTS:api>)
set_target_properties(libtercet PROPERTIES OUTPUT_NAME tercet_internal)
target_include_directories(libtercet PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(libtercet PUBLIC PkgConfig::ELF z ${ZYDIS} Threads::Threads m)
# Pairing two words into a vector stalls on the stores that have just written them.
set_source_files_properties(cpu/ir/extended.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# So that its series are vectorised, and round alike on every host.
set_source_files_properties(cpu/r600/functions.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-ffp-contract=off")

file(GLOB_RECURSE debugger_sources CONFIGURE_DEPENDS debugger/*.c verify/*.c)
add_library(debugger STATIC ${debugger_sources})
target_link_libraries(debugger PUBLIC libtercet ${JANSSON} ${DW} z supc++) # the last only for its demangler

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(tercet ${command_sources})
target_link_libraries(tercet PRIVATE debugger ${PNG} z ${READLINE} ${TINFO})

include(GNUInstallDirs)
include(cmake/library.cmake)
include(cmake/opencl.cmake)
add_subdirectory(roms)
include(cmake/install.cmake)
include(cmake/package.cmake)

option(BUILD_TESTING "Build the tests, which need Criterion, MPFR and cross compilers" OFF)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
elseif(TERCET_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
