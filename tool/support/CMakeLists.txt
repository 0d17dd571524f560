add_library(umguard_tool_support STATIC
  Errors.cpp
  Paths.cpp
  SourceCache.cpp
  Threads.cpp
  Values.cpp)
target_link_libraries(umguard_tool_support PUBLIC
  umguard_common_report
  umguard_frontend)
