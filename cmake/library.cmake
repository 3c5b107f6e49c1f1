# The public library. Both kinds are made from one object, in which only the names of include/tercet/ are global.
include(CMakePackageConfigHelpers)

add_custom_command(
  OUTPUT tercet.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o tercet.o $<TARGET_OBJECTS:api> $<TARGET_FILE:libtercet>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden tercet.o
  DEPENDS libtercet
  COMMAND_EXPAND_LISTS)
add_custom_target(public_object DEPENDS tercet.o)

add_library(tercet_shared SHARED tercet.o)
add_library(tercet_static STATIC tercet.o)
foreach(library tercet_shared tercet_static)
  add_dependencies(${library} public_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tercet LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Zydis m pthread)
endforeach()
set_target_properties(tercet_shared PROPERTIES EXPORT_NAME tercet VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(tercet_shared PRIVATE LINKER:--no-undefined)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tercet)
install(TARGETS tercet_shared tercet_static EXPORT Tercet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tercet TYPE INCLUDE)
install(EXPORT Tercet FILE TercetConfig.cmake NAMESPACE Tercet:: DESTINATION ${package_folder})
write_basic_package_version_file(TercetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TercetConfigVersion.cmake DESTINATION ${package_folder})

# The paths start from the file's own, so that it holds under any prefix.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE libdir_to_includedir)
configure_file(cmake/tercet.pc.in tercet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tercet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
