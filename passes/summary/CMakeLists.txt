add_library(umguard_summary STATIC Functions.cpp Traits.cpp)
target_link_libraries(umguard_summary PUBLIC umguard_ir umguard_libraries)
