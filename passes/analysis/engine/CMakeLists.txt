add_library(umguard_engine STATIC
  Callbacks.cpp CallOrders.cpp Calls.cpp Closures.cpp Counters.cpp Engine.cpp
  EntryPoints.cpp EntryRunner.cpp EventLoops.cpp Frame.cpp FunctionBody.cpp
  Guesses.cpp HandedObjects.cpp Instructions.cpp Intrinsics.cpp
  LibraryThreads.cpp LoopSummaries.cpp LoopWaits.cpp Loops.cpp
  OpenCalls.cpp OpenEntries.cpp Overflows.cpp
  PartialRun.cpp PathMerger.cpp Recoveries.cpp RepeatedQueries.cpp
  RunThreads.cpp SkippedCalls.cpp StringComparisons.cpp UnitTests.cpp
  UnknownCalls.cpp UnknownLibraries.cpp)
target_link_libraries(umguard_engine PUBLIC umguard_gpu umguard_summary)
