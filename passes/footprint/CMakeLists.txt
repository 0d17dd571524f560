add_library(umguard_footprint STATIC
  Bounds.cpp Conditions.cpp Control.cpp Effects.cpp Flatten.cpp Recursion.cpp
  Indexing.cpp KernelModel.cpp LaunchExpr.cpp OffsetPatterns.cpp ThreadSearch.cpp
  ThreadValues.cpp Overwrites.cpp PointsTo.cpp Polynomial.cpp
  Symbols.cpp)
target_link_libraries(umguard_footprint PUBLIC umguard_ir umguard_limits umguard_llvm)
