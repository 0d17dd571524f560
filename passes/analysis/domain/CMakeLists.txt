add_library(umguard_domain STATIC
  Arithmetic.cpp Choices.cpp Comparisons.cpp Constants.cpp Contents.cpp
  DiscardedBytes.cpp
  Floats.cpp Join.cpp JoinValues.cpp Lifetime.cpp Memory.cpp PathCondition.cpp
  PathFacts.cpp Progression.cpp Range.cpp State.cpp ValueTable.cpp)
target_link_libraries(umguard_domain PUBLIC umguard_ir umguard_limits
                                            umguard_ownership)
