add_library(umguard_options STATIC Options.cpp Settings.cpp Suppressions.cpp)
target_link_libraries(umguard_options PUBLIC umguard_common_report
                      umguard_ownership umguard_support)
