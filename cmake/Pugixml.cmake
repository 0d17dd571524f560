# Defines umguard_pugixml, which links the XML reader for Visual Studio's
# projects. To link it statically, set UMGUARD_PUGIXML_LIBRARY to libpugixml.a.
find_path(UMGUARD_PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(UMGUARD_PUGIXML_LIBRARY pugixml REQUIRED)

add_library(umguard_pugixml INTERFACE)
target_include_directories(umguard_pugixml SYSTEM INTERFACE
                           ${UMGUARD_PUGIXML_INCLUDE_DIR})
target_link_libraries(umguard_pugixml INTERFACE ${UMGUARD_PUGIXML_LIBRARY})
