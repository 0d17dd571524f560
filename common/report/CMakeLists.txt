add_library(umguard_common_report STATIC Gaps.cpp Groups.cpp Json.cpp
            Paths.cpp RulePatterns.cpp Rules.cpp Sarif.cpp)
target_link_libraries(umguard_common_report PUBLIC umguard_common_support
                      nlohmann_json::nlohmann_json)
target_compile_definitions(umguard_common_report PRIVATE
                           UMGUARD_VERSION="${PROJECT_VERSION}")
