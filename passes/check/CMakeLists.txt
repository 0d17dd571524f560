add_library(umguard_check STATIC Check.cpp Run.cpp UserWaits.cpp)
target_link_libraries(umguard_check PUBLIC umguard_api umguard_rules)
