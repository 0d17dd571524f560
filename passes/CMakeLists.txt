add_subdirectory(frontend)
add_subdirectory(instrument)
add_subdirectory(footprint)
