# What is installed beside the library: the command, its manual, and the files that the user may enable.
set(data_folder ${CMAKE_INSTALL_DATADIR}/tercet)
set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/tercet)

# Installs text in which ${prefix} stands for the prefix, since `cmake --install` may still change that.
function(install_with_prefix path text)
  set(file ${PROJECT_BINARY_DIR}/to_install/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(GENERATE OUTPUT ${file}.in CONTENT "${text}")
  install(CODE "cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
                configure_file([[${file}.in]] [[${file}]])")
  install(FILES ${file} DESTINATION ${folder})
endfunction()

install(TARGETS tercet opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES README.md LICENSE DESTINATION ${doc_folder})
install(DIRECTORY docs examples roms DESTINATION ${doc_folder} USE_SOURCE_PERMISSIONS)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tercet)

add_custom_command(
  OUTPUT tercet.1
  COMMAND TERCET=$<TARGET_FILE:tercet> VERSION=${PROJECT_VERSION}
          awk -f ${PROJECT_SOURCE_DIR}/packaging/manual.awk ${PROJECT_SOURCE_DIR}/packaging/tercet.1.in > tercet.1
  DEPENDS tercet packaging/manual.awk packaging/tercet.1.in)
add_custom_target(manual ALL DEPENDS tercet.1)
install(FILES ${PROJECT_BINARY_DIR}/tercet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Not in /etc/OpenCL/vendors, where a simulated GPU could become every program's default device.
cmake_path(APPEND driver "\${prefix}" ${CMAKE_INSTALL_LIBDIR} $<TARGET_FILE_NAME:opencl>)
install_with_prefix(${data_folder}/tercet.icd "${driver}\n")

# binfmt_misc cannot give its interpreter an argument, so the command has a second name.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBEXECDIR} OUTPUT_VARIABLE bin)
file(CREATE_LINK ${bin}/tercet ${PROJECT_BINARY_DIR}/CMakeFiles/tercet-binfmt SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/tercet-binfmt DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
cmake_path(APPEND interpreter "\${prefix}" ${CMAKE_INSTALL_LIBEXECDIR} tercet-binfmt)

# A rule matches a big-endian ELF file of that class and machine, of type ET_EXEC or ET_DYN, for System V or GNU.
function(install_binfmt_rule arch class machine)
  string(REPEAT [[\x00]] 8 padding)
  set(magic "\\x7fELF\\x${class}\\x02\\x01\\x00${padding}\\x00\\x02\\x00\\x${machine}")
  set(mask "\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xfc${padding}\\xff\\xfe\\xff\\xff")
  install_with_prefix(${data_folder}/binfmt.d/tercet-${arch}.conf ":tercet-${arch}:M::${magic}:${mask}:${interpreter}:P\n")
endfunction()

install_binfmt_rule(sparc 01 02)
install_binfmt_rule(sparc32plus 01 12)
install_binfmt_rule(sparc64 02 2b)
