add_library(umguard_core STATIC Allocator.cpp DeviceMemory.cpp GraphOrder.cpp
            GraphPlan.cpp Graphs.cpp Hints.cpp HostAccesses.cpp
            HostFunctions.cpp Launches.cpp Ordering.cpp Process.cpp Runtime.cpp
            Transfers.cpp)
target_link_libraries(umguard_core PUBLIC umguard_runtime_rules)
