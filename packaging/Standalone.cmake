# What a tool with a static LLVM takes along, in lib/umguard: Clang's built-in
# headers, and the shared libraries that UMGUARD_CARRIED lists.
set(own_dir ${CMAKE_INSTALL_LIBDIR}/umguard)

install(DIRECTORY ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include
        DESTINATION ${own_dir}/clang/${LLVM_VERSION_MAJOR} COMPONENT tool)

# A wheel cannot hold links, so each library goes under the name that the loader
# asks for.
foreach(library ${UMGUARD_CARRIED})
  execute_process(COMMAND ${CMAKE_READELF} --dynamic-table ${library}
                  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "soname: \\[([^]]+)" soname "${table}")
  set(stripped ${CMAKE_CURRENT_BINARY_DIR}/carried/${CMAKE_MATCH_1})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/carried)
  execute_process(COMMAND ${CMAKE_STRIP} --strip-debug ${library} -o ${stripped}
                  COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${stripped} DESTINATION ${own_dir} COMPONENT tool)
endforeach()

target_sources(umguard PRIVATE OldGlibc.cpp)

# Unlike a RUNPATH, an RPATH serves the carried libraries too, and wins over
# LD_LIBRARY_PATH.
target_link_options(umguard PRIVATE LINKER:--disable-new-dtags)
set_target_properties(umguard PROPERTIES INSTALL_RPATH $ORIGIN/../${own_dir}
                      INSTALL_RPATH_USE_LINK_PATH OFF BUILD_WITH_INSTALL_RPATH ON)
