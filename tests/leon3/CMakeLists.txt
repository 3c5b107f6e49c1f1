# Guests for the board, linked with the boot ROM. Those in this folder check themselves; the scripts drive guests/.
set(cc ${PROJECT_SOURCE_DIR}/roms/boot/cc)
set(images "")

file(GLOB sources CONFIGURE_DEPENDS *.c guests/*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_image(${name}.elf ${source} ${cc})
  if(NOT source MATCHES "/guests/[^/]*$")
    add_test(NAME leon3/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/guest.sh $<TARGET_FILE:tercet>
                                        ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
  endif()
endforeach()
add_image(selftest.prom ${PROJECT_SOURCE_DIR}/roms/leon3/selftest.c ${cc} -Wl,-Ttext=0)
add_custom_target(leon3_guests ALL DEPENDS ${images})

foreach(name IN ITEMS roms images debug)
  add_test(NAME leon3/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh $<TARGET_FILE:tercet>)
endforeach()
foreach(name IN ITEMS window terminal)
  add_test(NAME leon3/${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py $<TARGET_FILE:tercet>)
endforeach()
