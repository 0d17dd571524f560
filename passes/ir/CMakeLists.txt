add_library(umguard_ir STATIC CxxAbi.cpp FunctionKinds.cpp FunctionNames.cpp
            KindFlags.cpp Locations.cpp TypeInfo.cpp VariableNames.cpp)
target_link_libraries(umguard_ir PUBLIC umguard_common_report umguard_llvm)
