add_library(umguard_trace STATIC Trace.cpp TraceRecorder.cpp)
target_link_libraries(umguard_trace PUBLIC umguard_events)
