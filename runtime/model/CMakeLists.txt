add_library(umguard_model STATIC Calls.cpp Ownership.cpp Platform.cpp Rules.cpp)
