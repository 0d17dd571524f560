# Each folder is a library, and uses only those above it in this list.
add_subdirectory(support)
add_subdirectory(config)
add_subdirectory(filters)
add_subdirectory(output)
add_subdirectory(commands)

add_executable(umguard Main.cpp)
target_link_libraries(umguard PRIVATE umguard_tool_commands)
# The cache knows by this which build its results come from.
target_link_options(umguard PRIVATE LINKER:--build-id)
set_target_properties(umguard PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS umguard COMPONENT tool)
