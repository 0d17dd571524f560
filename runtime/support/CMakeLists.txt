add_library(umguard_support STATIC Elf.cpp Files.cpp Machine.cpp Outputs.cpp
            Text.cpp)
