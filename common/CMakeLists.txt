add_subdirectory(support)
add_subdirectory(report)
add_subdirectory(ownership)
