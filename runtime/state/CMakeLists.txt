add_library(umguard_state STATIC Allocations.cpp BlockReader.cpp
            ForeignMemory.cpp Handles.cpp Kernels.cpp Modules.cpp Protection.cpp
            QueuedUploads.cpp Reachability.cpp ReadAhead.cpp Schedule.cpp
            SmallObjects.cpp StoredPointers.cpp)
target_link_libraries(umguard_state PUBLIC umguard_backing umguard_profile
                      umguard_report)
