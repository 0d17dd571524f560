add_library(umguard_tables STATIC Coverage.cpp HandleTables.cpp Spans.cpp
            Sweep.cpp)
target_link_libraries(umguard_tables PUBLIC umguard_threads)
