add_library(umguard_events STATIC CallStack.cpp DeviceUses.cpp GapLog.cpp
            GpuWork.cpp LaunchedAccesses.cpp Streams.cpp VirtualTables.cpp)
target_link_libraries(umguard_events PUBLIC umguard_footprint umguard_solver)
