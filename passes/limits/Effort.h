// Where the budget of an analysis went, for `--statistics`.

#ifndef UMGUARD_PASSES_LIMITS_EFFORT_H
#define UMGUARD_PASSES_LIMITS_EFFORT_H

#include "passes/limits/Limits.h"

#include <map>
#include <string>

namespace umguard {

struct Effort {
  std::uint64_t Steps = 0;
  /// By qualified name: the steps of a function's calls, with their callees.
  std::map<std::string, std::uint64_t> StepsIn = {};
  /// How often each cap was passed.
  std::map<Limit, std::uint64_t> Passed = {};

  Effort &operator+=(const Effort &More) {
    Steps += More.Steps;
    for (const auto &[Function, Count] : More.StepsIn)
      StepsIn[Function] += Count;
    for (const auto &[Cap, Count] : More.Passed)
      Passed[Cap] += Count;
    return *this;
  }
};

} // namespace umguard

#endif
