add_library(umguard_threads STATIC Interleavings.cpp JobLog.cpp SharedFlags.cpp
            Signals.cpp
            Synchronizer.cpp Teams.cpp ThreadTable.cpp)
target_link_libraries(umguard_threads PUBLIC umguard_events)
