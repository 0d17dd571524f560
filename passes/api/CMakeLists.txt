add_library(umguard_api STATIC
  Allocations.cpp Call.cpp Containers.cpp Contexts.cpp Cxx.cpp DescribedCalls.cpp
  Devices.cpp Effects.cpp
  Captures.cpp Failures.cpp GraphNodes.cpp Graphs.cpp Groups.cpp
  Handles.cpp Hints.cpp Launches.cpp Libc.cpp LibraryWork.cpp
  OpenMP.cpp PointerQueries.cpp Pools.cpp Streams.cpp Texts.cpp Threads.cpp Thrust.cpp Transfers.cpp)
target_link_libraries(umguard_api PUBLIC umguard_engine umguard_libraries)
