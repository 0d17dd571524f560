// The answers about one unknown text must all be true of some text.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <string>

#define GUARDED(launches, waits)                                               \
  int *p = managed();                                                          \
  if (launches)                                                                \
    work<<<1, 1>>>(p);                                                         \
  if (waits)                                                                   \
    cudaDeviceSynchronize();                                                   \
  p[0] = 1

// clang-format off
void letter_ok(const char *s) { GUARDED(strstr(s, "gpu"), strchr(s, 'g')); }
void otherLetter_bad(const char *s) { GUARDED(strstr(s, "gpu"), strchr(s, 'x')); } // expect: host-access-while-gpu-active
void part_ok(const char *s) { GUARDED(strstr(s, "multi-gpu"), strstr(s, "gpu")); }
void whole_bad(const char *s) { GUARDED(strstr(s, "gpu"), strstr(s, "multi-gpu")); } // expect: host-access-while-gpu-active
void equalThenSearch_ok(const char *s) { GUARDED(!strcmp(s, "cuda:0"), strchr(s, ':')); }
void searchThenEqual_bad(const char *s) { GUARDED(strstr(s, "cuda"), !strcmp(s, "cuda")); } // expect: host-access-while-gpu-active
void prefix_ok(const char *s) { GUARDED(!strncmp(s, "cuda:1", 6), !strncmp(s, "cuda", 4)); }
void length_ok(const char *s) { GUARDED(strstr(s, "gpu"), strlen(s) > 2); }
void number_ok(const char *s) { GUARDED(!strcmp(s, "2"), atoi(s) > 0); }
void numberAndWord_bad(const char *s) { GUARDED(atoi(s) > 4, !strcmp(s, "all")); } // expect: host-access-while-gpu-active
void find_ok(const char *given) { const std::string s = given; GUARDED(s.find("gpu") != s.npos, s.find('g') != s.npos); }
void find_bad(const char *given) { const std::string s = given; GUARDED(s.find("gpu") != s.npos, s.find("sync") != s.npos); } // expect: host-access-while-gpu-active
void equalThenFind_ok(const char *given) { const std::string s = given; GUARDED(s == "cuda:0", s.find("cuda") == 0); }
void lastLetter_bad(const char *given) { const std::string s = given; GUARDED(!s.empty() && s.back() == '&', false); } // expect: host-access-while-gpu-active
void lastLetter_ok(const char *given) { const std::string s = given; GUARDED(!s.empty() && s.back() == '&', !s.empty() && s.back() != ';'); }
// clang-format on

#include <cstdarg>
#include <string_view>

static void viewedMode(std::string_view mode, bool waitsForBoth, int *p) {
  if (mode == "gpu" || mode == "both")
    work<<<1, 1>>>(p);
  if (waitsForBoth ? mode != "cpu" : mode == "gpu")
    cudaDeviceSynchronize();
}
void viewsAgree_ok(const char *mode) {
  int *p = managed();
  viewedMode(mode, true, p);
  *p = 1;
}
void viewLeftOut_bad(const char *mode) {
  int *p = managed();
  viewedMode(mode, false, p);
  *p = 1; // expect: host-access-while-gpu-active
}

static void logLine(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(stderr, format, rest); // expect: host-access-while-gpu-active
  va_end(rest);
}
void textInList_bad() {
  char *name = reinterpret_cast<char *>(managed());
  idle<<<1, 1>>>();
  logLine("%d %s\n", 1, name);
}
static void traceLine(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vprintf(format, rest);
  va_end(rest);
}
void addressInList_ok() {
  int *p = managed();
  idle<<<1, 1>>>();
  traceLine("%s %p\n", "at", p);
}

#include <complex>
#include <iostream>
#include <sys/uio.h>

void complexNumber_bad() {
  auto *z = reinterpret_cast<std::complex<float> *>(managed());
  idle<<<1, 1>>>();
  std::cout << z[1]; // expect: host-access-while-gpu-active
}

void scatteredInput_bad() {
  int head = 0;
  const iovec own[] = {{&head, 4}}, both[] = {{&head, 4}, {managed(), 64}};
  idle<<<1, 1>>>();
  (void)readv(0, own, 1);
  (void)writev(1, both, 1);
  if (head == 7)
    (void)writev(1, both, 2); // expect: host-access-while-gpu-active
}

struct Shape {
  int width, height;
};

void sameStructs_ok(int width) {
  const Shape now{width, 1}, last = now;
  int *p = managed();
  work<<<1, 1>>>(p);
  if (!memcmp(&now, &last, sizeof now))
    cudaDeviceSynchronize();
  *p = 1;
}

void structsThatMayDiffer_bad(int width, int old) {
  const Shape now{width, 1}, last{old, 1};
  int *p = managed();
  work<<<1, 1>>>(p);
  if (!memcmp(&now, &last, sizeof now))
    cudaDeviceSynchronize();
  *p = 1; // expect: incomplete
  cudaDeviceSynchronize();
}
