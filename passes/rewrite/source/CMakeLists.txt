# The user's files: their syntax, their layout, and edits to them.
add_library(umguard_rewrite_source STATIC
  CallReader.cpp
  DeadBranches.cpp
  Diff.cpp
  Draft.cpp
  Edits.cpp
  Expr.cpp
  ExprReader.cpp
  FunctionIndexer.cpp
  Layout.cpp
  LibraryCalls.cpp
  Outline.cpp
  OutlineDirectives.cpp
  SourceIndex.cpp
  SpinLoops.cpp
  StatementIndexer.cpp
  Style.cpp
  UnitIndexer.cpp)
target_link_libraries(umguard_rewrite_source
  PUBLIC umguard_frontend umguard_libraries umguard_text
  PRIVATE umguard_clang)
# GCC misreads the lazy pointers in Clang's AST headers.
set_source_files_properties(CallReader.cpp ExprReader.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
