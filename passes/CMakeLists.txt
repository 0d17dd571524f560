add_subdirectory(footprint)
