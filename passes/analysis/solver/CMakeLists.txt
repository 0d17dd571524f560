add_library(umguard_solver STATIC Formula.cpp Operations.cpp PathSolver.cpp
            Questions.cpp Texts.cpp Witness.cpp)
target_link_libraries(umguard_solver PUBLIC umguard_domain PRIVATE umguard_z3)
