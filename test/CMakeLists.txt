find_package(GTest REQUIRED)
include(Lit.cmake)

# scripts/sanitize runs the tests with the label `static`: all units, and the lit
# suites of the static tool.

# umguard_add_unit_test(NAME SOURCES... LIBRARIES targets...)
function(umguard_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_property(TEST ${name} PROPERTY LABELS static)
  if(UMGUARD_FORBID_SKIPS)
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION
                 "SKIPPED|DISABLED TEST")
  endif()
endfunction()

add_subdirectory(fuzz)

umguard_add_unit_test(FormatsTests unit/formats/FormatsTest.cpp
                      LIBRARIES umguard_common_report)

if(UMGUARD_BUILD_TOOL)
  umguard_add_unit_test(ToolTests unit/tool/FiltersTest.cpp
                        unit/tool/FuzzTest.cpp unit/tool/OtherSourcesTest.cpp
                        unit/tool/OutputTest.cpp unit/tool/SettingsTest.cpp
                        LIBRARIES umguard_tool_commands)
  target_compile_definitions(ToolTests PRIVATE
    UMGUARD_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/Inputs")
  umguard_add_lit_suite(accuracy static)
  umguard_add_lit_suite(docs)
  umguard_add_lit_suite(tool static)
  umguard_add_lit_suite(package)
endif()

if(UMGUARD_HAS_STANDIN)
  add_subdirectory(standin)
endif()
umguard_add_lit_suite(standin)
umguard_add_lit_suite(run)
umguard_add_lit_suite(gpu)
umguard_add_lit_suite(hints)

if(TARGET umguard_libraries)
  umguard_add_unit_test(LibrariesTests unit/libraries/LibrariesTest.cpp
                        unit/libraries/ToolkitTest.cpp LIBRARIES umguard_libraries)
  target_compile_definitions(LibrariesTests PRIVATE UMGUARD_NVCC="${UMGUARD_NVCC}")
  umguard_add_lit_suite(libraries static)
endif()

if(TARGET umguard_footprint)
  add_executable(print-footprints utils/PrintFootprints.cpp)
  target_link_libraries(print-footprints PRIVATE umguard_footprint
                        umguard_frontend)
  set_target_properties(print-footprints PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  umguard_add_unit_test(FootprintTests unit/footprint/LaunchExprTest.cpp
                        LIBRARIES umguard_footprint)
  umguard_add_lit_suite(footprint static)

  add_executable(print-summaries utils/PrintSummaries.cpp)
  target_link_libraries(print-summaries PRIVATE umguard_summary umguard_frontend)
  set_target_properties(print-summaries PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  umguard_add_lit_suite(summary static)
endif()

if(TARGET umguard)
  umguard_add_unit_test(TextTests unit/text/ScannerTest.cpp
                        LIBRARIES umguard_text)
  umguard_add_unit_test(RewriteTests unit/rewrite/TextTest.cpp
                        LIBRARIES umguard_rewrite umguard_clang)
  umguard_add_lit_suite(rewrite static)
  umguard_add_lit_suite(random)
endif()

if(TARGET umguard_frontend)
  umguard_add_unit_test(FrontendTests unit/frontend/BuildTest.cpp
                        unit/frontend/FlagsTest.cpp
                        unit/frontend/ProjectTest.cpp unit/frontend/TextTest.cpp
                        LIBRARIES umguard_instrument)
  umguard_add_lit_suite(frontend static)
  umguard_add_lit_suite(instrument static)
endif()

umguard_add_unit_test(RuntimeTests unit/runtime/MemoryTest.cpp
                      unit/runtime/OptionsTest.cpp unit/runtime/PtxTest.cpp
                      unit/runtime/ReportTest.cpp
                      LIBRARIES umguard_core umguard_launcher)

umguard_add_unit_test(ModelTests unit/model/CallsTest.cpp
                      unit/model/OwnershipTest.cpp LIBRARIES umguard_ownership
                      umguard_common_report)
if(TARGET umguard)
  umguard_add_unit_test(AnalysisTests unit/analysis/ContentsTest.cpp
                        unit/analysis/JoinTest.cpp
                        unit/analysis/PathConditionTest.cpp
                        unit/analysis/PersistentMapTest.cpp
                        unit/analysis/RangeTest.cpp
                        unit/analysis/SolverTest.cpp LIBRARIES umguard_solver)
  umguard_add_lit_suite(check static)
endif()
