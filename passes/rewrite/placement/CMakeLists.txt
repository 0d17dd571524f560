# Where a new statement can go, and how it names pointers and streams there.
add_library(umguard_rewrite_placement STATIC
  Extent.cpp
  HintPlacement.cpp
  InsertionPoint.cpp
  Naming.cpp
  Operand.cpp
  Pools.cpp
  Residency.cpp
  SyncCoverage.cpp
  SyncHabit.cpp
  SyncPoints.cpp
  SyncSpelling.cpp
  Window.cpp)
target_link_libraries(umguard_rewrite_placement
  PUBLIC umguard_rewrite_program
  PRIVATE umguard_footprint)
