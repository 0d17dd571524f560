# `explain` and SARIF carry the rule pages as raw string literals.
file(GLOB rule_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rule_pages})
set(literals "")
foreach(page IN LISTS rule_pages)
  cmake_path(GET page STEM rule)
  file(READ ${page} text)
  string(APPEND literals "{\"${rule}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT RulePages.inc CONTENT "@literals@" @ONLY)

add_library(umguard_tool_output STATIC
  CheckOutput.cpp
  Console.cpp
  Dialect.cpp
  EarlierOutput.cpp
  FileAttributes.cpp
  GithubReport.cpp
  OutputFiles.cpp
  Progress.cpp
  RewriteOutput.cpp
  RulePages.cpp
  SourceCopies.cpp
  SourceMirror.cpp
  StagingArea.cpp
  TextReport.cpp
  WaitsOutput.cpp)
target_link_libraries(umguard_tool_output PUBLIC
  umguard_limits
  umguard_rewrite
  umguard_tool_support)
target_include_directories(umguard_tool_output PRIVATE
                           ${CMAKE_CURRENT_BINARY_DIR})
