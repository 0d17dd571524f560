add_library(umguard_text STATIC
  LineIndex.cpp
  Scanner.cpp)
target_link_libraries(umguard_text PUBLIC umguard_llvm PRIVATE umguard_clang)
