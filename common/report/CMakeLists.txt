# The files of page/ become one raw string literal. Html.cpp fills in `@data@`.
function(umguard_embed_page output)
  set(script "")
  foreach(name Elements.js Timeline.js Source.js Page.js)
    file(READ page/${name} text)
    string(APPEND script "${text}")
  endforeach()
  file(READ page/Page.css style)
  file(READ page/Page.html page)
  set(data "@data@")
  string(CONFIGURE "${page}" page @ONLY)
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"page(@page@)page\"" @ONLY)
  file(GLOB parts page/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
endfunction()
umguard_embed_page(Page.inc)

add_library(umguard_common_report STATIC FixDiff.cpp Gaps.cpp Groups.cpp
            Html.cpp Json.cpp Paths.cpp RulePatterns.cpp Rules.cpp Sarif.cpp)
target_link_libraries(umguard_common_report PUBLIC umguard_common_support
                      nlohmann_json::nlohmann_json)
target_compile_definitions(umguard_common_report PRIVATE
                           UMGUARD_VERSION="${PROJECT_VERSION}")
target_include_directories(umguard_common_report PRIVATE
                           ${CMAKE_CURRENT_BINARY_DIR})
