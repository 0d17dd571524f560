// The parts of a demangled C++ function name.

#ifndef UMGUARD_RUNTIME_STACKS_SIGNATURES_H
#define UMGUARD_RUNTIME_STACKS_SIGNATURES_H

#include <string>
#include <string_view>
#include <vector>

namespace umguard {

/// The name itself if it is not mangled.
std::string demangle(const char *Name);
/// "solver.step" for the symbol that Numba gives that Python function. Empty
/// for any other symbol.
std::string numbaFunctionName(std::string_view Symbol);
/// "ns::f<int>" for "void ns::f<int>(int*)".
std::string_view functionName(std::string_view Signature);
/// "f" for "void ns::f<int>(int*)".
std::string_view identifier(std::string_view Signature);
/// "f<...>" for a name whose template arguments are too long to read.
std::string abbreviate(std::string_view Name);
/// The types in the parameter list.
std::vector<std::string_view> parameterTypes(std::string_view Signature);

} // namespace umguard

#endif
