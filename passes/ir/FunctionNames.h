// What the user calls a function.

#ifndef UMGUARD_PASSES_IR_FUNCTIONNAMES_H
#define UMGUARD_PASSES_IR_FUNCTIONNAMES_H

#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// For `std::vector<int>::push_back(int &&)`, these are
/// "std::vector::push_back" and "push_back".
struct FunctionName {
  std::string Qualified;
  std::string Base;
};
FunctionName nameOf(const llvm::Function &F);
inline bool isConstructor(const FunctionName &Name) {
  return Name.Qualified.ends_with(Name.Base + "::" + Name.Base);
}
/// The class or namespace with its template arguments, as in
/// "std::vector<int>".
std::string exactScopeOf(const llvm::Function &F);
/// Those that its symbol spells, as in "char const*". `this` is not among them.
std::vector<std::string> parameterTypesOf(const llvm::Function &F);

inline std::string quoted(const std::string &Name) { return "'" + Name + "'"; }
/// Without this, a string that is not const finds `std::quoted` a better match.
inline std::string quoted(std::string &Name) { return "'" + Name + "'"; }

} // namespace umguard

#endif
