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

add_library(umguard_tool STATIC
  Baseline.cpp
  Check.cpp
  CheckOutput.cpp
  Comments.cpp
  Config.cpp
  ConfigFile.cpp
  Console.cpp
  Coverage.cpp
  Definitions.cpp
  Doctor.cpp
  EarlierOutput.cpp
  Errors.cpp
  Explain.cpp
  Files.cpp
  GithubReport.cpp
  Instrument.cpp
  Libraries.cpp
  LineFilter.cpp
  Nolint.cpp
  Options.cpp
  PathPattern.cpp
  RewriteBystanders.cpp
  RewriteCommand.cpp
  RewriteOutput.cpp
  RewriteRequest.cpp
  RulePages.cpp
  RuleSet.cpp
  Run.cpp
  Session.cpp
  SourceCache.cpp
  SourceCopies.cpp
  StagingArea.cpp
  Survey.cpp
  TextReport.cpp
  Threads.cpp)
target_include_directories(umguard_tool PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(umguard_tool PUBLIC
                           UMGUARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(umguard_tool PUBLIC
  umguard_analysis
  umguard_driver
  umguard_common_report
  umguard_frontend
  umguard_instrument
  umguard_rewrite
  umguard_clang)

add_executable(umguard Main.cpp)
target_link_libraries(umguard PRIVATE umguard_tool)
set_target_properties(umguard PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS umguard COMPONENT tool)
