add_library(umguard_footprint STATIC
  Bounds.cpp Conditions.cpp Control.cpp Effects.cpp Flatten.cpp Footprint.cpp
  Indexing.cpp LaunchExpr.cpp Overwrites.cpp PointsTo.cpp Polynomial.cpp
  Symbols.cpp)
target_link_libraries(umguard_footprint PUBLIC umguard_ir umguard_limits umguard_llvm)
