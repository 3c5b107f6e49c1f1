pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

# One Criterion program for each folder of the source that has tests.
foreach(folder decode mem cpu jit machine system debugger cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE libtercet PkgConfig::CRITERION PkgConfig::MPFR m)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()

target_link_libraries(test_debugger PRIVATE debugger)

# The OpenCL driver is tested as host programs meet it, through the loader.
target_link_libraries(test_system PRIVATE OpenCL)
target_compile_definitions(test_system PRIVATE TERCET_ICD="${PROJECT_BINARY_DIR}/tercet.icd")
add_dependencies(test_system opencl)

# Each script tests the command as a user runs it, in a folder of its own.
file(GLOB scripts CONFIGURE_DEPENDS cli/*.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli/${name} COMMAND ${script} $<TARGET_FILE:tercet>)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS r600/*.c)
add_executable(test_r600 ${sources})
target_link_libraries(test_r600 PRIVATE libtercet PkgConfig::CRITERION m)
add_test(NAME r600 COMMAND test_r600)
add_executable(r600_findings r600/llvm/findings.c)
target_link_libraries(r600_findings PRIVATE libtercet)
add_test(NAME r600/llvm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/r600/llvm/compare $<TARGET_FILE:tercet>)

add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install ${PROJECT_BINARY_DIR})
add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/run ${PROJECT_BINARY_DIR})
set_tests_properties(package docs PROPERTIES RESOURCE_LOCK install TIMEOUT 300)

add_executable(generate_snippets snippets/generate.c)
target_link_libraries(generate_snippets PRIVATE libtercet)
add_test(NAME snippets
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/snippets/run $<TARGET_FILE:tercet> $<TARGET_FILE:generate_snippets> 3000)

add_test(NAME gdb COMMAND python3 -B -m unittest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/gdb)
set_tests_properties(gdb PROPERTIES ENVIRONMENT TERCET=$<TARGET_FILE:tercet>)

add_subdirectory(fuzz)
add_subdirectory(guests)
add_subdirectory(leon3)
add_subdirectory(replay)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_subdirectory(differential)
endif()
