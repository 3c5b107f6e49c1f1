# What Debian's policy adds to the installed files. CPack runs this before it packs them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${share}/doc/tercet)
execute_process(COMMAND gzip -9n ${share}/man/man1/tercet.1 COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE archive ${CPACK_TEMPORARY_DIRECTORY}/*.a)
execute_process(COMMAND strip --strip-debug ${archive} COMMAND_ERROR_IS_FATAL ANY)
