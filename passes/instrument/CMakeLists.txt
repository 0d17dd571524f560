add_library(umguard_instrument STATIC Dormant.cpp Include.cpp Instrument.cpp
            Passages.cpp Inventory.cpp)
target_link_libraries(umguard_instrument PUBLIC umguard_frontend)
# GCC finds a null `this` in Clang's lazy pointers, on a path that cannot run.
set_source_files_properties(Inventory.cpp PROPERTIES COMPILE_OPTIONS
                            -Wno-nonnull)
