add_subdirectory(model)
