add_subdirectory(build)
add_subdirectory(parse)
add_subdirectory(link)

add_library(umguard_frontend STATIC Frontend.cpp IncludedSources.cpp)
target_link_libraries(umguard_frontend PUBLIC umguard_link)
