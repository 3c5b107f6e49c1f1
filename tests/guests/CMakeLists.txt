# Cross-builds each self-checking guest for the targets that its first line names, and runs it under every engine.
# An x86 guest also runs on the host's processor, which confirms what it expects.
find_program(SPARC_CC sparc64-linux-gnu-gcc REQUIRED)
find_program(I386_CC i686-linux-gnu-gcc REQUIRED)
find_program(X86_64_CC x86_64-linux-gnu-gcc REQUIRED)

set(start ${CMAKE_CURRENT_SOURCE_DIR}/v8_start.S)
set(compiler_sparc ${SPARC_CC} -m32 -mcpu=v8 -ffreestanding -fno-pie -nostdlib ${start})
set(compiler_sparc32plus ${SPARC_CC} -m32 -pthread)
set(compiler_sparc64 ${SPARC_CC} -pthread)
set(compiler_i386 ${I386_CC} -pthread)
set(compiler_x86_64 ${X86_64_CC} -pthread)
foreach(target sparc32plus sparc64 i386 x86_64)
  set(libraries_${target} -lm)
endforeach()

# Sets `key` to the words of the line "// key: ..." in a guest's source.
function(read_setting source key)
  file(STRINGS ${source} line REGEX "^// ${key}:" LIMIT_COUNT 1)
  string(REPLACE "// ${key}:" "" line "${line}")
  separate_arguments(words UNIX_COMMAND "${line}")
  set(${key} ${words} PARENT_SCOPE)
endfunction()

# The line "// native: ..." names what /proc/cpuinfo must list for the host to run a guest. It never lists "no".
file(STRINGS /proc/cpuinfo host REGEX "^(vendor_id|flags)" LIMIT_COUNT 2)
string(REPLACE " " ";" host "${host}")

function(add_guest source target flags)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
  cmake_path(REMOVE_EXTENSION name)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name}.${target})
  cmake_path(GET program PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  if(NOT "-pie" IN_LIST flags AND NOT "-no-pie" IN_LIST flags)
    list(APPEND flags -static)
  endif()
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${compiler_${target}} -O1 -g -Wall -D_GNU_SOURCE= -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}
            ${source} ${flags} ${libraries_${target}} -MMD -MF ${program}.d -o ${program}
    DEPENDS ${source} ${start}
    DEPFILE ${program}.d
    COMMENT "Building guest ${name}.${target}"
    VERBATIM)
  set(programs ${programs} ${program} PARENT_SCOPE)
  foreach(engine IN LISTS engines)
    add_test(NAME ${name}.${target}.${engine} COMMAND tercet run --engine ${engine} ${program})
    set_tests_properties(${name}.${target}.${engine} PROPERTIES LABELS guest TIMEOUT 60)
  endforeach()
  list(REMOVE_ITEM native ${host} "")
  if(NOT target MATCHES "^sparc" AND "${native}" STREQUAL "")
    add_test(NAME ${name}.${target}.native COMMAND ${program})
    set_tests_properties(${name}.${target}.native PROPERTIES LABELS guest TIMEOUT 60)
  endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  read_setting(${source} targets)
  read_setting(${source} flags)
  read_setting(${source} native)
  read_setting(${source} engines)
  if(NOT engines)
    set(engines auto interp jit lockstep)
  endif()
  if(NOT targets)
    message(FATAL_ERROR "${source} must begin with a line such as '// targets: sparc32plus sparc64'")
  endif()
  foreach(target IN LISTS targets)
    if(NOT DEFINED compiler_${target})
      message(FATAL_ERROR "${source} names the unknown target '${target}'")
    endif()
    add_guest(${source} ${target} "${flags}")
  endforeach()
endforeach()
# A model without XSAVE has signal frames of another kind.
foreach(target i386 x86_64)
  add_test(NAME x86/signal_keeps_float_state.${target}.fxsave
           COMMAND tercet run --cpu x86-64-v1 ${CMAKE_CURRENT_BINARY_DIR}/x86/signal_keeps_float_state.${target})
endforeach()
add_custom_target(guests ALL DEPENDS ${programs})
