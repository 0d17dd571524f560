# A version of the program, analysed, with its events tied to its text.
add_library(umguard_rewrite_program STATIC
  ProjectIndex.cpp
  EventGraph.cpp
  Snapshot.cpp
  Violation.cpp)
target_link_libraries(umguard_rewrite_program
  PUBLIC umguard_check umguard_rewrite_reach umguard_rewrite_source)
