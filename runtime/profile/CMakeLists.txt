add_library(umguard_profile STATIC Output.cpp Profile.cpp Residency.cpp)
target_link_libraries(umguard_profile PUBLIC umguard_driver umguard_stacks)
