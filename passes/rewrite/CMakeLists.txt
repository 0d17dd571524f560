add_library(umguard_rewrite STATIC
  AdvisePass.cpp
  AttachHintPass.cpp
  AttachPass.cpp
  CallReader.cpp
  Change.cpp
  Confinement.cpp
  Diff.cpp
  DiscardPass.cpp
  Draft.cpp
  Expr.cpp
  ExprReader.cpp
  Extent.cpp
  Flow.cpp
  FunctionIndexer.cpp
  GuardPass.cpp
  Handovers.cpp
  HiddenUses.cpp
  IndexStatements.cpp
  Indexer.cpp
  LaneAttach.cpp
  Lanes.cpp
  Layout.cpp
  Naming.cpp
  Operand.cpp
  Outline.cpp
  OutlineDirectives.cpp
  Place.cpp
  Placement.cpp
  PrefetchPass.cpp
  Residency.cpp
  Review.cpp
  Rewriter.cpp
  Snapshot.cpp
  SourceIndex.cpp
  Style.cpp
  SyncPass.cpp
  Violation.cpp
  Wait.cpp)
target_link_libraries(umguard_rewrite
  PUBLIC umguard_analysis umguard_frontend
  PRIVATE umguard_clang umguard_footprint)
# GCC misreads the lazy pointers in Clang's AST headers.
set_source_files_properties(CallReader.cpp ExprReader.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
