add_subdirectory(build)
add_subdirectory(parse)
add_subdirectory(link)

add_library(umguard_frontend STATIC CrossCompiling.cpp Frontend.cpp
            IncludedSources.cpp UnitTable.cpp Variants.cpp)
target_link_libraries(umguard_frontend PUBLIC umguard_link)
