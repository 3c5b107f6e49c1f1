# The OpenCL driver, and the file that names it to the loader.
file(GLOB driver_sources CONFIGURE_DEPENDS system/opencl/*.c)
add_library(opencl MODULE ${driver_sources})
set_target_properties(opencl PROPERTIES OUTPUT_NAME tercet-opencl)
target_link_libraries(opencl PRIVATE libtercet)
# The loader has functions of the same names.
target_link_options(opencl PRIVATE LINKER:-Bsymbolic,--exclude-libs=ALL,--no-undefined)
add_dependencies(tercet opencl)
file(GENERATE OUTPUT tercet.icd CONTENT "$<TARGET_FILE:opencl>\n")
