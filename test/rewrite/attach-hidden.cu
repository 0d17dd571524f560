// GPU work that another build would have, and that this one's trace lacks.
// RUN: mkdir -p %t && echo 'void backend(int *p) { bump<<<1, 1>>>(p); }' > %t/backend.h
// RUN: %rewritten %s %t/work --passes=attach,sync | FileCheck %s
// CHECK-DAG: cannot attach 'underIfdef': code that this build leaves out
// CHECK-DAG: cannot attach 'underConstant': code that this build leaves out
// CHECK-DAG: cannot attach 'behindReturn': code that this build leaves out
// CHECK-DAG: cannot attach 'byArgument': on a path that was not followed
// CHECK-DAG: cannot attach 'otherBody': code that this build leaves out
// CHECK-DAG: cannot attach 'otherMacro': code that this build leaves out
// CHECK-DAG: cannot attach 'aliased': code that this build leaves out
// CHECK-DAG: cannot attach 'inMember': code that this build leaves out
// CHECK-DAG: cannot attach 'otherHeader': code that this build leaves out
// CHECK-DAG: cannot attach 'viaUnusedFunction': code that this build leaves out
// CHECK: 0 violations left
// CHECK-NOT: ttachHost
// CHECK-NOT: umguard::attach
// CHECK: cudaMallocManaged(&hostOnly, 4, cudaMemAttachHost
// CHECK-NOT: ttachHost
#ifndef VERIFY
#define VERIFY 0
#endif

__global__ void bump(int *p) { ++*p; }

void dump(int *q) {
#ifdef DUMP
  bump<<<1, 1>>>(q);
#endif
}
void dumpLater(int *r) { dump(r + 0); }
void verify(int *q) {
  if (VERIFY)
    bump<<<1, 1>>>(q);
}
void verifyOrLeave(int *q) {
  if (!VERIFY)
    return;
  bump<<<1, 1>>>(q);
}
void bumpIf(int *q, bool on) {
  if (on)
    bump<<<1, 1>>>(q);
}
void clear(int *q) { *q = 0; }

#ifdef DUMP
void trace(int *q) { bump<<<1, 1>>>(q); }
#else
void trace(int *) {}
#endif

#ifdef DUMP
#define NOTE(q) bump<<<1, 1>>>(q)
#else
#define NOTE(q)
#endif

struct Job {
  int *data;
};
int *busy;

void inMacro() {
  int *otherMacro;
  cudaMallocManaged(&otherMacro, 4);
  bump<<<1, 1>>>(busy);
  *otherMacro = 1;
  NOTE(otherMacro);
  cudaDeviceSynchronize();
}

#ifdef DUMP
#include "../backend.h"
#else
void backend(int *) {}
#endif
void inHeader() {
  int *otherHeader;
  cudaMallocManaged(&otherHeader, 4);
  bump<<<1, 1>>>(busy);
  *otherHeader = 1;
  backend(otherHeader);
  cudaDeviceSynchronize();
}

int *viaUnusedFunction;
static inline void unused() { bump<<<1, 1>>>(viaUnusedFunction); }
void inGlobal() {
  cudaMallocManaged(&viaUnusedFunction, 4);
  bump<<<1, 1>>>(busy);
  *viaUnusedFunction = 1;
  cudaDeviceSynchronize();
}
void atEnd() {
#ifdef DUMP
  unused();
#endif
}

// Code that only prints an element cannot pass the pointer on.
void harmless() {
  int *hostOnly;
  cudaMallocManaged(&hostOnly, 4);
  bump<<<1, 1>>>(busy);
  clear(hostOnly);
#ifdef DUMP
  printf("%d", hostOnly[0]);
#endif
  cudaDeviceSynchronize();
}

int main() {
  int *underIfdef, *underConstant, *behindReturn, *byArgument, *otherBody, *aliased, *inMember;
  cudaMalloc(&busy, 4);
  cudaMallocManaged(&underIfdef, 4);
  cudaMallocManaged(&underConstant, 4);
  cudaMallocManaged(&behindReturn, 4);
  cudaMallocManaged(&byArgument, 4);
  cudaMallocManaged(&otherBody, 4);
  cudaMallocManaged(&aliased, 4);
  cudaMallocManaged(&inMember, 4);
  bumpIf(busy, true);
  *underIfdef = 1;
  *underConstant = 1;
  *behindReturn = 1;
  *byArgument = 1;
  *otherBody = 1;
  *aliased = 1;
  *inMember = 1;
  cudaDeviceSynchronize();
  dumpLater(underIfdef);
  verify(underConstant);
  verifyOrLeave(behindReturn);
  bumpIf(byArgument, VERIFY);
  trace(otherBody);
  int *alias = aliased;
  const Job job = {inMember};
#ifdef DUMP
  bump<<<1, 1>>>(alias);
  bump<<<1, 1>>>(job.data);
#endif
  inMacro();
  inHeader();
  inGlobal();
  harmless();
  atEnd();
}
