add_library(umguard_tool_filters STATIC
  Baseline.cpp
  Coverage.cpp
  Definitions.cpp
  LineFilter.cpp
  Nolint.cpp
  NolintIndex.cpp)
target_link_libraries(umguard_tool_filters PUBLIC
  umguard_ir
  umguard_text
  umguard_tool_config)
