add_library(umguard_instrument STATIC InactiveCode.cpp InactiveHeaders.cpp
            Include.cpp Instrument.cpp
            TokenRuns.cpp Inventory.cpp)
target_link_libraries(umguard_instrument PUBLIC umguard_frontend
                      PRIVATE umguard_text)
# GCC finds a null `this` in Clang's lazy pointers, on a path that cannot run.
set_source_files_properties(Inventory.cpp PROPERTIES COMPILE_OPTIONS
                            -Wno-nonnull)
