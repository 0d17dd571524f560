add_subdirectory(driver)

find_package(Threads REQUIRED)
# The library is always preloaded, so a signal handler can reach its
# thread-local variables without calling the loader.
add_compile_options(-ftls-model=initial-exec)
add_subdirectory(support)
add_subdirectory(ptx)
add_subdirectory(options)
add_subdirectory(stacks)
add_subdirectory(report)
add_subdirectory(backing)
add_subdirectory(profile)
add_subdirectory(state)
add_subdirectory(rules)
add_subdirectory(core)
add_subdirectory(interpose)
add_subdirectory(launcher)

add_dependencies(umguard-run umguard_rt)
install(TARGETS umguard-run umguard_rt COMPONENT runtime)
