// Settings that are looked up anew at each use. Where the analysis loses the tie
// between two uses, it has a gap, and no finding.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <map>
#include <string>

namespace {
class Settings {
public:
  explicit Settings(char **words) {
    for (const char *name : {"fast", "gpu", "hints", "quiet", "unified"})
      values[name] = "no";
    for (; *words; words += 2)
      values[words[0]] = words[1];
  }
  bool has(const char *name) const {
    const auto found = values.find(name);
    return found != values.end() && found->second == "yes";
  }

private:
  std::map<std::string, std::string> values;
};

int *allocate(bool unified) { return unified ? managed() : new int[8]; }
} // namespace

void freedByItsKind_ok(char **words) {
  const Settings settings(words);
  int *p = allocate(settings.has("unified") || settings.has("hints"));
  if (settings.has("unified") || settings.has("hints"))
    cudaFree(p);
  else
    delete[] p;
}

void stagedUnlessManaged_ok(char **words) {
  const Settings settings(words);
  int *p = allocate(settings.has("unified"));
  work<<<1, 1>>>(settings.has("unified") ? p : device()); // expect: incomplete
}

void waitsIfItLaunched_ok(char **words) {
  const Settings settings(words);
  int *p = managed();
  if (settings.has("gpu") || settings.has("fast"))
    work<<<1, 1>>>(p);
  if (settings.has("gpu") || settings.has("fast"))
    cudaDeviceSynchronize();
  p[0] = 1; // expect: incomplete
}

void neverWaits_bad(char **words) {
  const Settings settings(words);
  int *p = allocate(settings.has("unified"));
  if (settings.has("gpu"))
    idle<<<1, 1>>>();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void freedAsManagedOnEveryPath_bad(bool a, bool b) {
  cudaFree(allocate(a || b)); // expect: managed-dealloc-mismatch
}
