add_library(umguard_events STATIC CallStack.cpp DeviceUses.cpp GapLog.cpp
            GpuWork.cpp LaunchedAccesses.cpp Streams.cpp VirtualTables.cpp)
target_link_libraries(umguard_events PUBLIC umguard_footprint umguard_solver)
# GCC does not see that a destructor takes `Observers::Assuming` off its list.
target_compile_options(umguard_events PUBLIC
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
