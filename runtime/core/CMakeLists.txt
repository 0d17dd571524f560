add_library(umguard_core STATIC Access.cpp Allocate.cpp Allocations.cpp
            Arguments.cpp Devices.cpp GraphOrder.cpp Graphs.cpp Handles.cpp
            Hints.cpp HostFunctions.cpp Kernels.cpp Order.cpp Process.cpp
            Races.cpp Runtime.cpp Submit.cpp Transfer.cpp)
target_link_libraries(umguard_core PUBLIC umguard_backing umguard_profile)
