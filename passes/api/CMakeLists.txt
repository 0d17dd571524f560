target_sources(umguard_analysis PRIVATE
  Allocations.cpp Call.cpp Configured.cpp Containers.cpp Cxx.cpp Devices.cpp
  Hints.cpp Launches.cpp Libc.cpp MathLibraries.cpp OpenMP.cpp Streams.cpp
  Table.cpp Threads.cpp Thrust.cpp Transfers.cpp)
