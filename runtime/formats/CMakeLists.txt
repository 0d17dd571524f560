add_library(umguard_formats STATIC ByteSize.cpp Json.cpp JsonWriter.cpp Paths.cpp
            Sarif.cpp SourceLines.cpp)
target_link_libraries(umguard_formats PUBLIC umguard_model)
target_compile_definitions(umguard_formats PRIVATE
                           UMGUARD_VERSION="${PROJECT_VERSION}")
