add_subdirectory(support)

# A file for each rule, so a new one needs no entry here.
file(GLOB rules CONFIGURE_DEPENDS *.cpp)
add_library(umguard_rules STATIC ${rules})
target_link_libraries(umguard_rules PUBLIC umguard_rule_support)
