add_library(umguard_support STATIC DeviceCode.cpp Elf.cpp Files.cpp
            LoadedBinaries.cpp Machine.cpp Mappings.cpp Rank.cpp SpinLoop.cpp
            Text.cpp)
target_link_libraries(umguard_support PUBLIC umguard_common_support
                      ${CMAKE_DL_LIBS})
