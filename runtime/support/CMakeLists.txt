add_library(umguard_support STATIC Elf.cpp Files.cpp Machine.cpp Text.cpp)
