target_sources(umguard_analysis PRIVATE
  Allocations.cpp Call.cpp Configured.cpp Containers.cpp Cxx.cpp Devices.cpp
  Hints.cpp Launches.cpp Libc.cpp MathLibraries.cpp OpenMP.cpp Streams.cpp
  Table.cpp Threads.cpp Thrust.cpp Transfers.cpp)

# Each file is a table with its own short names, so these cannot be merged.
file(GLOB tables *.cpp)
set_source_files_properties(${tables} TARGET_DIRECTORY umguard_analysis
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
