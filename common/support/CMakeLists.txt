add_library(umguard_common_support STATIC ByteSize.cpp Outputs.cpp
            SourceLines.cpp)
