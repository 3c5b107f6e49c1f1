# The example guests, in build/roms/. Each is left out where its compiler is missing.
find_program(SPARC_CC sparc64-linux-gnu-gcc)
find_program(X86_64_CC x86_64-linux-gnu-gcc)
find_program(CLANG clang-19)
find_file(LIBCLC cypress-r600--.bc PATHS /usr/lib/clc)

# add_image(NAME SOURCE COMPILER...) builds a file of the current folder, and appends it to `images`.
function(add_image name source)
  file(GLOB shared ${PROJECT_SOURCE_DIR}/roms/boot/* ${CMAKE_CURRENT_SOURCE_DIR}/*.h ${CMAKE_CURRENT_SOURCE_DIR}/*/*.h)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${name})
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(OUTPUT ${image} COMMAND ${ARGN} ${source} -o ${image} DEPENDS ${source} ${shared}
                     COMMENT "Building guest ${name}" VERBATIM)
  set(images ${images} ${image} PARENT_SCOPE)
endfunction()

if(SPARC_CC)
  foreach(name hello selftest planet)
    add_image(${name}.elf leon3/${name}.c ${CMAKE_CURRENT_SOURCE_DIR}/boot/cc)
  endforeach()
  add_image(mandelbrot mandelbrot.c ${SPARC_CC} -O2 -g -pthread)
endif()
if(X86_64_CC)
  add_image(x87 x87.S ${X86_64_CC} -g -static -nostdlib)
endif()
if(CLANG AND LIBCLC)
  add_image(spheres.o spheres.cl ${CLANG} -target r600-- -mcpu=cypress -cl-std=CL1.2 -O2 -c
            -Xclang -mlink-builtin-bitcode -Xclang ${LIBCLC})
endif()
add_custom_target(roms ALL DEPENDS ${images})
