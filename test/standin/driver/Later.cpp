// Entry points that the headers of CUDA 13.0 lack. `STANDIN_VERSION` says which
// of them `cuGetProcAddress` gives. Those of release 99 are made up.

#include "test/standin/driver/Command.h"

namespace standin {

STANDIN_DECLARE(HostFunc2, CUresult (*)(CUstream, CUhostFn, void *, unsigned),
                "cuLaunchHostFunc")
STANDIN_EXPORT(HostFunc2, 13010, "cuLaunchHostFunc_v2", 0)
STANDIN_EXPORT(HostFunc2, 13010, "cuLaunchHostFunc_v2_ptsz", 1)
static void runHostFunc2(CUstream Handle, CUhostFn Function, void *Data,
                         unsigned) {
  submit(streamForWork(Handle), CUDA_HOST_NODE_PARAMS{Function, Data});
}

STANDIN_DECLARE(Query99, CUresult (*)(int *, CUstream), "cuStreamQuery")
STANDIN_EXPORT(Query99, 99000, "cuStreamQuery_v99", 0)
static void runQuery99(int *Out, CUstream) { give(Out, 99); }

using Sum = CUresult (*)(double *, int, int, int, int, int, int, int, int, int,
                         float);
STANDIN_DECLARE(Sum99, Sum, "cuSum")
STANDIN_EXPORT(Sum99, 99000, "cuSum", 0)
static void runSum99(double *Out, int A, int B, int C, int D, int E, int F,
                     int G, int H, int I, float Fraction) {
  give(Out, A + B + C + D + E + F + G + H + I + double(Fraction));
}

} // namespace standin
