add_library(umguard_ptx STATIC Arithmetic.cpp Decoder.cpp Executor.cpp
            Explorer.cpp Module.cpp Parser.cpp Signals.cpp Thread.cpp
            Traffic.cpp Uses.cpp Value.cpp)
target_link_libraries(umguard_ptx PUBLIC umguard_support)
