add_library(umguard_build STATIC
  CompileCommand.cpp
  CompileDatabase.cpp
  FlagTable.cpp
  Flags.cpp
  Project.cpp
  SourceSearch.cpp
  Toolchain.cpp)
target_link_libraries(umguard_build PUBLIC umguard_text
                      PRIVATE umguard_clang umguard_pugixml ${CMAKE_DL_LIBS})
target_compile_definitions(umguard_build PRIVATE
                           UMGUARD_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")
