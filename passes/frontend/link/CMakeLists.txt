add_library(umguard_link STATIC
  Includes.cpp Linking.cpp Planning.cpp Reserve.cpp)
target_link_libraries(umguard_link PUBLIC umguard_parse)
