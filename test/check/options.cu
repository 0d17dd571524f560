// Settings that are looked up anew at each use, with the same answer each time.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <cstring>
#include <getopt.h>
#include <map>
#include <string>
#include <vector>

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
  work<<<1, 1>>>(settings.has("unified") ? p : device());
}

void waitsIfItLaunched_ok(char **words) {
  const Settings settings(words);
  int *p = managed();
  if (settings.has("gpu") || settings.has("fast"))
    work<<<1, 1>>>(p);
  if (settings.has("gpu") || settings.has("fast"))
    cudaDeviceSynchronize();
  p[0] = 1;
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
static bool hasFlag(int count, char **words, const char *flag) {
  bool found = false;
  for (int i = 1; i < count; ++i)
    found |= !std::strncmp(words[i] + std::strspn(words[i], "-"), flag, std::strlen(flag));
  return found;
}

void searchedTwice_bad(int count, char **words) {
  int *p = managed();
  work<<<1, 1>>>(p);
  if (hasFlag(count, words, "verify"))
    cudaDeviceSynchronize();
  if (hasFlag(count, words, "verify"))
    p[0] = 1;
  if (hasFlag(count, words, "print"))
    p[1] = 1; // expect: host-access-while-gpu-active
}

void searchedByTemporaries_ok(int count, char **words) {
  const std::vector<std::string> all(words, words + count);
  auto has = [&](const std::string &word) {
    return std::find(all.begin(), all.end(), word) != all.end();
  };
  int *p = managed();
  if (has("--gpu"))
    work<<<1, 1>>>(p);
  if (has("--gpu"))
    cudaDeviceSynchronize();
  p[0] = 1;
}

static bool confirms() {
  int answer;
  while ((answer = getchar()) == ' ') {
  }
  return answer == 'y';
}

void askedTwice_bad() {
  int *p = managed();
  if (confirms())
    work<<<1, 1>>>(p);
  if (confirms())
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

namespace {
struct Solver {
  std::string mode;
  int steps = 0;
};
} // namespace

void oneTextTwoLiterals_ok(char **words) {
  Solver solver{words[0]};
  int *p = managed();
  if (solver.mode == "gpu")
    work<<<1, 1>>>(p);
  ++solver.steps;
  if (solver.mode != "cpu")
    cudaDeviceSynchronize();
  p[0] = 1;
}

void thirdMode_bad(char **words) {
  const Solver solver{words[0]};
  int *p = managed();
  if (solver.mode != "cpu")
    work<<<1, 1>>>(p);
  if (solver.mode == "gpu")
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

static bool isSet(const char *name) {
  const char *text = getenv(name);
  return text && std::string(text) != "0";
}

void environmentTwice_ok() {
  int *p = managed();
  if (isSet("GPU"))
    work<<<1, 1>>>(p);
  if (isSet("GPU"))
    cudaDeviceSynchronize();
  p[0] = 1;
}

void flagInTable_bad(int count, char **words) {
  int quick = 0;
  const option table[] = {{"quick", no_argument, &quick, 1}, {}};
  getopt_long(count, words, "", table, nullptr);
  int *p = managed();
  work<<<1, 1>>>(p);
  if (!quick)
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void parseFlags(int **table);

void flagInUnknownTable() {
  int quick = 0;
  int *table[] = {&quick, nullptr};
  parseFlags(table); // expect: incomplete
  int *p = managed();
  work<<<1, 1>>>(p);
  if (!quick)
    cudaDeviceSynchronize();
  p[0] = 1; // expect: incomplete
}

void prefixOfTheWord_ok(char **words) {
  int *p = managed();
  if (!std::strcmp(words[0], "gpu-async"))
    work<<<1, 1>>>(p);
  if (!std::strncmp(words[0], "gpu", 3))
    cudaDeviceSynchronize();
  p[0] = 1;
}

void otherPrefix_bad(char **words) {
  int *p = managed();
  if (!std::strcmp(words[0], "gpu-async"))
    work<<<1, 1>>>(p);
  if (!std::strncmp(words[0], "gl", 2))
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void lengthAndFirstLetter_ok(char **words) {
  const std::string mode = words[1];
  int *p = managed();
  if (std::strlen(words[0]) > 0 || mode == "gpu")
    work<<<1, 1>>>(p);
  if (words[0][0] || !mode.empty())
    cudaDeviceSynchronize();
  p[0] = 1;
}
