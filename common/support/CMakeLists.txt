add_library(umguard_common_support STATIC ByteSize.cpp SourceLines.cpp)
