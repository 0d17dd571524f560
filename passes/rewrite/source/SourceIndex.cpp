#include "passes/rewrite/source/SourceIndex.h"

#include <algorithm>

namespace umguard::rewrite {

bool isHintFunction(std::string_view Name) {
  return (Name.starts_with("cudaMem") || Name.starts_with("cuMem")) &&
         std::ranges::any_of(std::array{"Prefetch", "Advise", "Discard"},
                             [&](const char *Verb) {
                               return Name.find(Verb) != std::string_view::npos;
                             });
}

bool queuesGpuWork(std::string_view Name) {
  constexpr std::array Prefixes = {
      "cudaLaunch",      "cudaMemcpy",    "cudaMemset", "cudaGraphAdd",
      "cudaGraphLaunch", "cuLaunch",      "cuMemcpy",   "cuMemset",
      "cuGraphAdd",      "cuGraphLaunch", "cublas",     "cudnn",
      "cufft",           "curand",        "cusolver",   "cusparse",
      "cutensor",        "nccl",          "npp"};
  constexpr std::array Chores = {
      "Create",       "Destroy",        "GetVersion",   "GetProperty",
      "SetStream",    "Error",          "Status",       "Result",
      "MemcpyHostTo", "MemcpyDeviceTo", "MemcpyDefault"};
  return Name == "thrust" || Name == "cub" ||
         (std::ranges::any_of(
              Prefixes,
              [&](const char *Prefix) { return Name.starts_with(Prefix); }) &&
          !Name.ends_with("_t") &&
          std::ranges::none_of(Chores, [&](const char *Word) {
            return Name.find(Word) != std::string_view::npos;
          }));
}

std::vector<const Statement *> Function::statementsAt(unsigned Offset) const {
  std::vector<const Statement *> Chain;
  for (const Statement &S : Statements) {
    if (S.Range.Begin > Offset)
      break;
    if (S.Range.contains(Offset))
      Chain.push_back(&S);
  }
  std::ranges::reverse(Chain);
  return Chain;
}

bool Function::changes(const Expr &E, Span Within) const {
  return std::ranges::any_of(Writes, [&](const LocatedExpr &Write) {
    return Within.contains(Write.Offset) && dependsOn(E, Write.Of);
  });
}

bool Function::dominates(unsigned Earlier, unsigned Later) const {
  return Earlier < Later && std::ranges::none_of(
                                statementsAt(Earlier),
                                [&](const Statement *S) {
                                  return S->MayBeSkipped &&
                                         Later > S->SequenceEnd;
                                });
}

const Function *FileIndex::functionAt(unsigned Offset) const {
  for (auto It = Functions.upper_bound({Offset, ~0U}); It != Functions.begin();)
    if ((--It)->first.contains(Offset))
      return &It->second;
  return nullptr;
}

} // namespace umguard::rewrite
