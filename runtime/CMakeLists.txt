add_subdirectory(model)
add_subdirectory(formats)
add_subdirectory(driver)
