add_library(umguard_state STATIC Allocations.cpp BlockReader.cpp
            ForeignMemory.cpp Handles.cpp HeldPointers.cpp Holders.cpp
            KernelCode.cpp KernelEffects.cpp Kernels.cpp Modules.cpp
            PageableMemory.cpp PointerCache.cpp PointerWalk.cpp Protection.cpp
            QueuedUploads.cpp Reachability.cpp ReadAhead.cpp Schedule.cpp
            SmallObjects.cpp StoredPointers.cpp Surveys.cpp)
target_link_libraries(umguard_state PUBLIC umguard_backing umguard_profile
                      umguard_ptx umguard_report)
