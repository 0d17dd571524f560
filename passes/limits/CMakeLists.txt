add_library(umguard_limits STATIC Budget.cpp)
