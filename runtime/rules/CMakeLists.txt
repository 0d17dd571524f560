add_library(umguard_runtime_rules STATIC AllocationDuringCapture.cpp
            AsynchronousAccesses.cpp Flags.cpp GpuAccessToPageable.cpp
            HostAccessWhileGpuActive.cpp HostGpuRace.cpp ManagedIpcExport.cpp
            MigrationPingPong.cpp MultiGpuFallback.cpp Notes.cpp Observer.cpp
            OpenUses.cpp PendingPointers.cpp PointerUses.cpp Polls.cpp
            Profiler.cpp SharedDevices.cpp Snapshots.cpp
            StoredPageablePointers.cpp ThreadPauses.cpp UnguardedHint.cpp
            UseAfterDiscard.cpp UseAfterFree.cpp VirtualCallAcrossSides.cpp
            WrongStreamAccess.cpp)
target_link_libraries(umguard_runtime_rules PUBLIC umguard_state)
