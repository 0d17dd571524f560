# Where the pointer of each managed allocation may go, on any branch.
add_library(umguard_rewrite_reach STATIC
  CallCopies.cpp
  Reach.cpp)
target_link_libraries(umguard_rewrite_reach PUBLIC umguard_summary)
