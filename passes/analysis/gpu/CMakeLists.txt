add_library(umguard_gpu STATIC Graph.cpp HostAccesses.cpp Kernels.cpp Waits.cpp
            WorkQueue.cpp)
target_link_libraries(umguard_gpu PUBLIC umguard_summary umguard_tables)
