# Each folder uses only those before it.
add_subdirectory(source)
add_subdirectory(reach)
add_subdirectory(program)
add_subdirectory(placement)
add_subdirectory(safety)
add_subdirectory(passes)

# Runs the passes, and keeps the changes that a second analysis bears out.
add_library(umguard_rewrite STATIC
  Rewriter.cpp
  Validation.cpp)
target_link_libraries(umguard_rewrite PUBLIC umguard_rewrite_passes)
