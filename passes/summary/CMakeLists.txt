add_library(umguard_summary STATIC
  AliasClasses.cpp Candidates.cpp DescribedFlow.cpp FunctionTable.cpp
  PendingState.cpp Traits.cpp ValueFlow.cpp
  # In a unity build, their `using namespace llvm` must come last.
  BottomUp.cpp FatalFunctions.cpp Functions.cpp Helpers.cpp PendingWork.cpp
  PlainStrings.cpp PointerGraph.cpp PointsTo.cpp TargetFilter.cpp VariableUses.cpp)
target_link_libraries(umguard_summary PUBLIC umguard_ir umguard_libraries
                                             umguard_limits)
