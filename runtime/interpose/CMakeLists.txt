add_library(umguard_rt SHARED Bypasses.cpp Children.cpp CopyHooks.cpp
            DeviceHooks.cpp Faults.cpp GraphHooks.cpp HintHooks.cpp
            LaunchHooks.cpp Lifetime.cpp Lookup.cpp MemoryHooks.cpp MpiHooks.cpp
            MpiLibrary.cpp Signals.cpp StreamHooks.cpp StructCalls.cpp
            SystemCalls.cpp Timers.cpp UnknownFunctions.cpp)
target_link_libraries(umguard_rt PRIVATE umguard_core)
# Fortified headers would define the very functions that are replaced.
target_compile_options(umguard_rt PRIVATE -U_FORTIFY_SOURCE
                       -Wno-ignored-attributes)
# Symbols are bound at load, since a signal handler must not wait for the loader.
# The unwinder stays shared: a cancelled thread unwinds through the hooks.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set(preemptible ${CMAKE_CURRENT_SOURCE_DIR}/Preemptible.list)
target_link_options(umguard_rt PRIVATE -static-libstdc++
                    "LINKER:--version-script=${exports}"
                    "LINKER:--dynamic-list=${preemptible}"
                    LINKER:--exclude-libs,ALL,-z,now,-z,nodelete)
# Hooks in different files share names, so the files cannot be merged.
set_target_properties(umguard_rt PROPERTIES UNITY_BUILD OFF
                      LINK_DEPENDS "${exports};${preemptible}")
