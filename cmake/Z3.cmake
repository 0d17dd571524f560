# Defines umguard_z3, which links the Z3 solver. Distributions ship no CMake
# package for it. Set CMAKE_PREFIX_PATH if it is not in a standard place.
find_path(UMGUARD_Z3_INCLUDE_DIR z3++.h PATH_SUFFIXES z3 REQUIRED)
find_library(UMGUARD_Z3_LIBRARY z3 REQUIRED)

add_library(umguard_z3 INTERFACE)
target_include_directories(umguard_z3 SYSTEM INTERFACE ${UMGUARD_Z3_INCLUDE_DIR})
target_link_libraries(umguard_z3 INTERFACE ${UMGUARD_Z3_LIBRARY})
