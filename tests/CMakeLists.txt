pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

# One Criterion program for each folder of the source that has tests.
foreach(folder decode mem cpu jit machine system cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE libtercet PkgConfig::CRITERION PkgConfig::MPFR m)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()
