set(public_headers ${PROJECT_SOURCE_DIR}/runtime/include)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS headers/*.h ${public_headers}/*.h)
# What decides the content of the cache. A change to these empties it.
file(GLOB compiling CONFIGURE_DEPENDS *.cpp *.h ../build/*.cpp ../../text/*.cpp
     ${PROJECT_SOURCE_DIR}/common/report/Gaps.h)
add_custom_command(
  OUTPUT BuiltinHeaders.cpp
  COMMAND ${CMAKE_COMMAND} -DPUBLIC=${public_headers} "-DSOURCES=${compiling}"
          -DOUTPUT=BuiltinHeaders.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedHeaders.cmake
  DEPENDS EmbedHeaders.cmake ${embedded} ${compiling}
  COMMENT "Embedding the parser's headers"
  VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/BuiltinHeaders.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(umguard_parse STATIC
  Arguments.cpp
  Boundary.cpp
  Cache.cpp
  Callees.cpp
  CompiledUnit.cpp
  CompilerMacros.cpp
  CudaSyntax.cpp
  Failures.cpp
  FileStore.cpp
  HeaderPatches.cpp
  Isolation.cpp
  Preamble.cpp
  Recovery.cpp
  Simplify.cpp
  SourceNames.cpp
  SourceRepairs.cpp
  Systems.cpp
  UnitCompiler.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/BuiltinHeaders.cpp
  # In a unity build, their `using namespace clang` must come last.
  BodyFilter.cpp
  ClosureTraits.cpp
  DelayedTemplates.cpp
  ErrorRecorder.cpp
  Leniency.cpp
  Lowering.cpp
  MacroSwap.cpp
  Parser.cpp
  PreprocessorWatch.cpp
  SplitDeclarations.cpp
  TokenWatch.cpp
  WrongSideCalls.cpp)
target_link_libraries(umguard_parse PUBLIC umguard_build umguard_clang)
