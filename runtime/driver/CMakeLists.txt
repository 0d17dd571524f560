add_library(umguard_driver STATIC Driver.cpp Probe.cpp)
target_link_libraries(umguard_driver PUBLIC umguard_ownership ${CMAKE_DL_LIBS})
