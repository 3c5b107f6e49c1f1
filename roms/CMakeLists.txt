# The example guests, in build/roms/. Each is left out where its compiler is missing.
find_program(SPARC_CC sparc64-linux-gnu-gcc)
find_program(X86_64_CC x86_64-linux-gnu-gcc)
find_program(CLANG clang-19)
find_file(LIBCLC cypress-r600--.bc PATHS /usr/lib/clc)

# add_image(NAME SOURCES COMPILER...) builds a file in the current folder, and appends it to `images`.
function(add_image name sources)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(GLOB shared ${PROJECT_SOURCE_DIR}/roms/boot/* *.h leon3/*/*.h)
  add_custom_command(OUTPUT ${image} COMMAND ${ARGN} ${sources} -o ${image} DEPENDS ${sources} ${shared}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Building guest ${name}" VERBATIM)
  set(images ${images} ${image} PARENT_SCOPE)
endfunction()

if(SPARC_CC)
  set(cc ${CMAKE_CURRENT_SOURCE_DIR}/boot/cc)
  add_image(hello.elf leon3/hello.c ${cc})
  add_image(selftest.elf leon3/selftest.c ${cc})
  add_image(planet.elf "leon3/planet/main.c;leon3/planet/scene.c" ${cc})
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
