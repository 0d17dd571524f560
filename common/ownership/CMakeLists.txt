add_library(umguard_ownership STATIC Calls.cpp Ownership.cpp Platform.cpp)
