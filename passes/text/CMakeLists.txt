add_library(umguard_text STATIC
  JsonText.cpp
  LineIndex.cpp
  Paths.cpp
  Scanner.cpp
  SourceText.cpp)
target_link_libraries(umguard_text PUBLIC umguard_llvm PRIVATE umguard_clang)
