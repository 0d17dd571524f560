# The interpreter, the table of effects and the rules call each other, so they
# form one library.
add_library(umguard_analysis STATIC
  Analysis.cpp Arithmetic.cpp CallStack.cpp Callbacks.cpp Calls.cpp
  Choices.cpp Comparisons.cpp Constants.cpp Contents.cpp EntryPoints.cpp
  FindingLog.cpp Frame.cpp
  FunctionBody.cpp Functions.cpp HostAccess.cpp Instructions.cpp Intrinsics.cpp
  Join.cpp JoinValues.cpp Kernels.cpp Loops.cpp Machine.cpp Memory.cpp
  PathCondition.cpp Paths.cpp Pools.cpp Range.cpp Streams.cpp
  Threads.cpp TraceRecorder.cpp Traits.cpp Unknown.cpp Value.cpp Work.cpp)
target_link_libraries(umguard_analysis PUBLIC umguard_footprint umguard_ownership
                                              umguard_ir umguard_libraries umguard_api)
