// A class keeps the kind of its memory in a flag, which a long table makes the
// analysis forget. The release is cleared only if the flag is kept true.
// RUN: %verify %s
// RUN: %verify --label=broken %s -- -DSETTER
// RUN: %verify --label=broken %s -- -DHALF_MOVED
// RUN: %verify --label=broken %s -- -DADOPTS
// RUN: %verify --label=broken %s -- -DINVERTS
// RUN: %verify --label=broken %s -- -DIGNORES
#include "Inputs/prelude.h"
#include <utility>

struct Buffer {
  int *data = nullptr;
  bool unified = false;

  void make(bool wanted) {
    unified = wanted;
    data = wanted ? managed() : static_cast<int *>(malloc(64));
  }
  void takeFrom(Buffer &other) {
    std::swap(data, other.data);
#ifndef HALF_MOVED
    std::swap(unified, other.unified);
#endif
  }
  #if defined INVERTS
  void renew() { data = unified ? static_cast<int *>(malloc(64)) : managed(); }
#elif defined IGNORES
  void renew() {
    if (unified)
      puts("again");
    data = managed();
  }
#endif
  void release() {
    if (unified)
      cudaFree(data); // broken: incomplete
    else
      free(data); // broken: incomplete
  }
};

int main(int, char **argv) {
  Buffer first;
  first.make(true);
  first.release();
  const int n = atoi(argv[1]);
  Buffer *all = new Buffer[n];
  for (int i = 0; i < n; ++i) {
    Buffer next;
    next.make(i > 200 && rand());
    all[i].takeFrom(next);
#if defined SETTER
    if (i > 500)
      all[i].unified = true;
#elif defined ADOPTS
    if (i > 500)
      all[i].data = managed();
#elif defined INVERTS || defined IGNORES
    if (i > 500)
      all[i].renew();
#endif
  }
  for (int i = 300; i < n; ++i)
    all[i].release();
}
