add_library(umguard_build STATIC
  CMakeTree.cpp
  CompileCommand.cpp
  CompileDatabase.cpp
  Database.cpp
  DatabaseSearch.cpp
  Dependencies.cpp
  FlagTable.cpp
  Flags.cpp
  MsBuild.cpp
  PathMap.cpp
  Project.cpp
  SourceSearch.cpp
  Toolchain.cpp
  VisualStudio.cpp)
target_link_libraries(umguard_build PUBLIC umguard_text
                      PRIVATE umguard_clang umguard_pugixml ${CMAKE_DL_LIBS})
target_compile_definitions(umguard_build PRIVATE
                           UMGUARD_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")
