find_program(UMGUARD_TABLEGEN llvm-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_custom_command(
  OUTPUT Options.inc
  COMMAND ${UMGUARD_TABLEGEN} -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/Options.td -o Options.inc
  DEPENDS Options.td
  COMMENT "Generating the table of options"
  VERBATIM)

# `init` carries the GitHub workflow as a raw string literal.
set(workflow_file ${PROJECT_SOURCE_DIR}/packaging/github-workflow.yml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${workflow_file})
file(READ ${workflow_file} workflow)
file(CONFIGURE OUTPUT Workflow.inc CONTENT "R\"yaml(@workflow@)yaml\"" @ONLY)

add_library(umguard_tool_commands STATIC
  Check.cpp
  CheckFilters.cpp
  Compile.cpp
  Doctor.cpp
  Explain.cpp
  Init.cpp
  Instrument.cpp
  Libraries.cpp
  Options.cpp
  OtherSources.cpp
  Repairs.cpp
  Rewrite.cpp
  Run.cpp
  Session.cpp
  Settings.cpp
  StoredResults.cpp
  Survey.cpp
  Systems.cpp
  Waits.cpp)
target_link_libraries(umguard_tool_commands PUBLIC
  umguard_driver
  umguard_instrument
  umguard_tool_filters
  umguard_tool_output)
target_sources(umguard_tool_commands PRIVATE Options.inc)
target_include_directories(umguard_tool_commands SYSTEM PUBLIC
                           ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(umguard_tool_commands PUBLIC
                           UMGUARD_VERSION="${PROJECT_VERSION}")
