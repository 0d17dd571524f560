add_library(umguard_instrument STATIC Include.cpp Instrument.cpp Inventory.cpp)
target_link_libraries(umguard_instrument PUBLIC umguard_frontend)
