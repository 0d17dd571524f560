set(public_headers ${PROJECT_SOURCE_DIR}/runtime/include)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS
     ${CMAKE_CURRENT_SOURCE_DIR}/headers/*.h ${public_headers}/*.h)
add_custom_command(
  OUTPUT BuiltinHeaders.cpp
  COMMAND ${CMAKE_COMMAND} -DPUBLIC=${public_headers}
          -DOUTPUT=BuiltinHeaders.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedHeaders.cmake
  DEPENDS EmbedHeaders.cmake ${embedded}
  COMMENT "Embedding the parser's headers"
  VERBATIM)

# The parser of compiler flags stands alone, for its fuzzer.
add_library(umguard_build STATIC Flags.cpp FlagTable.cpp Paths.cpp SourceText.cpp)
target_link_libraries(umguard_build PUBLIC umguard_llvm)

add_library(umguard_frontend STATIC
  Arguments.cpp
  Cache.cpp
  CompileDatabase.cpp
  CompilerMacros.cpp
  Dialect.cpp
  FileStore.cpp
  Frontend.cpp
  Isolation.cpp
  JsonText.cpp
  Linking.cpp
  Planning.cpp
  Project.cpp
  Recovery.cpp
  Reserve.cpp
  Simplify.cpp
  SourceSearch.cpp
  Toolchain.cpp
  UnitCompiler.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/BuiltinHeaders.cpp
  # In a unity build, their `using namespace clang` must come last.
  BodyFilter.cpp
  Lowering.cpp
  Parser.cpp
  PreprocessorWatch.cpp
  TokenWatch.cpp)
target_link_libraries(umguard_frontend PUBLIC umguard_clang umguard_build
                      PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(Toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
                            UMGUARD_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")
