add_library(umguard_state STATIC Allocations.cpp CopiedPointers.cpp
            ForeignMemory.cpp Handles.cpp Kernels.cpp Protection.cpp
            QueuedUploads.cpp Reachability.cpp ReadAhead.cpp Schedule.cpp
            SmallObjects.cpp)
target_link_libraries(umguard_state PUBLIC umguard_backing umguard_profile
                      umguard_report)
