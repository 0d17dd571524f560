add_library(umguard_tool_config STATIC
  Config.cpp
  ConfigFile.cpp
  PathPattern.cpp
  RuleSet.cpp
  YamlShape.cpp)
target_link_libraries(umguard_tool_config PUBLIC
  umguard_check
  umguard_libraries
  umguard_tool_support)
