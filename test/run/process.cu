// The program stays in charge of its own process, and a run in which something
// went unchecked says so.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: standin-nvcc -std=c++17 -I%root %s -o program

#include "test/gpu/Scenario.h"

#include <csignal>
#include <dlfcn.h>
#include <future>
#include <sys/syscall.h>
#include <unistd.h>

static int *afterKernel() {
  int *Values = managed(1);
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  return Values;
}

// RUN: echo 4 | exits 7 %umguard-run -- ./program ownStatus 2>&1 | FileCheck %s --check-prefix=STATUS --implicit-check-not=umguard
// STATUS: read 4
SCENARIO(ownStatus) {
  int *Values = afterKernel();
  EXPECT(std::scanf("%d", Values) == 1);
  std::printf("read %d\n", Values[0]);
  std::exit(Values[0] + Values[1]);
}

// RUN: exits 139 %umguard-run -- ./program ownCrash 2>&1 | not grep umguard:
// RUN: env STANDIN_CONCURRENT_ACCESS=0 exits 139 %umguard-run -- ./program ownCrash 2>&1 | not grep umguard:
SCENARIO(ownCrash) {
  int *volatile Nowhere = nullptr;
  add<<<1, N>>>(afterKernel(), 2);
  *Nowhere = 1;
}

// RUN: exits 42 %umguard-run -- ./program ownHandler
SCENARIO(ownHandler) {
  std::signal(SIGSEGV, [](int) { _exit(42); });
  int *OnDevice = nullptr;
  OK(cudaMalloc(&OnDevice, Bytes));
  *OnDevice = afterKernel()[0];
}

// The program's handler cannot hide a finding.
// RUN: exits 66 %umguard-run -- ./program fault 2>&1 | FileCheck %s --check-prefix=FAULT
// Nor can a parent that ignores the status of its child.
// RUN: exits 66 %umguard-run --report=child.json -- sh -c 'cd / && %t/program fault; exit 0' 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: grep host-access-while-gpu-active child.json
// RUN: exits 134 %umguard-run --abort-on-error -- ./program fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %if tool %{ exits 66 %umguard run -- ./program fault 2>&1 | FileCheck %s --check-prefix=FAULT %}
SCENARIO(fault) {
  std::signal(SIGSEGV, [](int) { _exit(0); });
  int *Values = managed();
  add<<<1, N>>>(Values, 2);
  // FAULT: SUMMARY: umguard: host-access-while-gpu-active {{.*}}process.cu:[[#@LINE+1]]
  Values[0] = 1;
}

// A child stays checked, whatever its environment.
// RUN: exits 66 %umguard-run -- ./program emptyEnvironment 2>&1 | FileCheck %s --check-prefix=FAULT
SCENARIO(emptyEnvironment) {
  const std::string Path = std::string("LD_LIBRARY_PATH=") + std::getenv("LD_LIBRARY_PATH");
  const char *Environment[] = {Path.c_str(), nullptr};
  execle("./program", "program", "fault", nullptr, Environment);
}

// RUN: exits 66 %umguard-run -- ./program viaSystem 2>&1 | FileCheck %s --check-prefix=FAULT
SCENARIO(viaSystem) {
  unsetenv("LD_PRELOAD");
  EXPECT(std::system(nullptr));
  EXPECT(WEXITSTATUS(std::system("./program fault")) == 66);
}

// RUN: exits 66 %umguard-run -- ./program viaPopen 2>&1 | FileCheck %s --check-prefixes=FAULT,QUOTES
// QUOTES: it's "$0" in sh
SCENARIO(viaPopen) {
  const std::string Path = std::getenv("LD_LIBRARY_PATH");
  clearenv();
  setenv("LD_LIBRARY_PATH", Path.c_str(), 1);
  char Line[64] = "";
  std::fgets(Line, sizeof Line, popen(R"(./program fault; echo "it's" '"$0"' in $0)", "r"));
  std::fputs(Line, stdout);
}

// A library that is opened in these ways gets past the hooks, with cudart inside
// it or with the driver as a dependency. It may be closed again before the end.
// RUN: printf '__global__ void idle() {}\nextern "C" void work() { idle<<<1, 1>>>(); }\n' > plugin.cu
// RUN: standin-nvcc -shared -Xcompiler=-fPIC plugin.cu -o cudart.so
// RUN: echo 'int cuCtxSynchronize(); void work() { cuCtxSynchronize(); }' \
// RUN:   | %cc -shared -fPIC -xc - -L%build/test/standin -lcuda -o driver.so
// DEFINE: %{with} = %umguard-run --fail-on-incomplete -- env PLUGIN
// RUN: %{with}=./cudart.so ./program deepBind fixed 2>&1 | count 0
// RUN: %{with}=./driver.so ./program deepBind fixed 2>&1 | count 0
// RUN: exits 2 %{with}=./cudart.so ./program deepBind 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: exits 2 %{with}=./driver.so ./program deepBind 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: exits 2 %{with}=./driver.so ./program ownNamespace 2>&1 | FileCheck %s --check-prefix=NAMESPACE
// DEEP: not checked: the CUDA calls of '{{cudart|driver}}.so', which was opened with RTLD_DEEPBIND
// NAMESPACE: not checked: the CUDA calls of a library that was opened with dlmopen
static void *runPlugin(void *Plugin) {
  EXPECT(Plugin);
  afterKernel();
  reinterpret_cast<void (*)()>(dlsym(Plugin, "work"))();
  return Plugin;
}
SCENARIO(deepBind) {
  dlclose(runPlugin(dlopen(std::getenv("PLUGIN"), RTLD_LAZY | (Fixed ? 0 : RTLD_DEEPBIND))));
}
SCENARIO(ownNamespace) {
  runPlugin(dlmopen(LM_ID_NEWLM, std::getenv("PLUGIN"), RTLD_NOW));
  _exit(0);
}

// No code of the process runs after SIGKILL.
// RUN: exits 137 %{with}=./cudart.so ./program killed fixed 2>&1 | not grep umguard:
// RUN: exits 2 %{with}=./cudart.so ./program killed 2>&1 | FileCheck %s --check-prefix=KILLED
// RUN: exits 2 %{with}=./driver.so ./program killedWithOwnNamespace 2>&1 | FileCheck %s --check-prefix=KILLED
// KILLED: not checked: any CUDA calls of '{{cudart|driver}}.so', which was opened with {{RTLD_DEEPBIND|dlmopen}}
SCENARIO(killed) {
  runPlugin(dlopen(std::getenv("PLUGIN"), RTLD_LAZY | (Fixed ? 0 : RTLD_DEEPBIND)));
  std::raise(SIGKILL);
}
SCENARIO(killedWithOwnNamespace) {
  runPlugin(dlmopen(LM_ID_NEWLM, std::getenv("PLUGIN"), RTLD_NOW));
  std::raise(SIGKILL);
}

// A library without CUDA calls is cleared at exit. The loader still searches the
// RUNPATH of the binary that opens it.
// RUN: mkdir lib && echo 'void work() {}' | %cc -shared -fPIC -xc - -o lib/plain.so
// RUN: echo 'void work() { if (!dlopen("plain.so", RTLD_NOW | RTLD_DEEPBIND)) abort(); }' | %cc -shared -fPIC \
// RUN:   -D_GNU_SOURCE -include dlfcn.h -include stdlib.h -xc - -Wl,--enable-new-dtags,-rpath,%t/lib -ldl -o opener.so
// RUN: %{with}=./opener.so ./program deepBind fixed 2>&1 | count 0

// RUN: %umguard-run --fail-on-incomplete -- ./program launchAfterCrash 2>&1 | count 0
__global__ void crash() { __trap(); }
SCENARIO(launchAfterCrash) {
  int *Values = managed();
  crash<<<1, 1>>>();
  EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
  add<<<1, N>>>(Values, 1);
  EXPECT(cudaGetLastError() == cudaErrorLaunchFailure);
}

// RUN: %umguard-run -- ./program timerThread fixed 2>&1 | count 0
// RUN: exits 66 %umguard-run -- ./program timerThread 2>&1 | FileCheck %s --check-prefix=TIMER
SCENARIO(timerThread) {
  static std::promise<int> Seen;
  int *Values = afterKernel();
  if (!Fixed)
    add<<<1, N>>>(Values, 0);
  sigevent Event{};
  Event.sigev_notify = SIGEV_THREAD;
  Event.sigev_value.sival_ptr = Values;
  Event.sigev_notify_function = [](sigval Value) {
    // TIMER: SUMMARY: umguard: host-access-while-gpu-active {{.*}}process.cu:[[#@LINE+1]]
    Seen.set_value(+*static_cast<int *>(Value.sival_ptr));
  };
  timer_t Timer;
  const itimerspec Soon{{}, {0, 1000}};
  OK(timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  OK(timer_settime(Timer, 0, &Soon, nullptr));
  EXPECT(Seen.get_future().get() == 3);
}

// Only so much is fetched for the destructors that outlive CUDA.
// RUN: %umguard-run -- ./program largeReadAtExit 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT: umguard: not checked: managed memory was used after CUDA had shut down
SCENARIO(largeReadAtExit) {
  static int *Values;
  std::atexit([] { std::printf("at exit %d\n", Values[0]); });
  OK(cudaMallocManaged(&Values, 257 << 20));
  afterKernel();
}

// A raw system call passes no hook, so it needs the fallback.
// RUN: %umguard-run --open-at-sync -- ./program rawSystemCall
SCENARIO(rawSystemCall) {
  EXPECT(syscall(SYS_write, fileno(std::tmpfile()), afterKernel(), Bytes) == Bytes);
}

// RUN: %umguard-run -- ./program ipc 2>&1 | FileCheck %s --check-prefix=IPC
// RUN: exits 2 %umguard-run --fail-on-incomplete -- ./program ipc 2>&1 | FileCheck %s --check-prefix=IPC
// IPC: umguard: not checked: {{.*(IPC|cuIpc)}}
SCENARIO(ipc) {
  int *OnDevice = nullptr;
  cudaIpcMemHandle_t Handle;
  OK(cudaMalloc(&OnDevice, Bytes));
  cudaIpcGetMemHandle(&Handle, OnDevice);
}

// RUN: %umguard-run -- true 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: umguard: not checked: the program never initialised CUDA

// RUN: env STANDIN_DEVICES=0 exits 2 %umguard-run -- ./program fault 2>&1 | FileCheck %s --check-prefix=NO-GPU
// NO-GPU: umguard: error: {{.*(no .*(GPU|device)|NO_DEVICE)}}

// RUN: exits 2 %umguard-run --bakcing=twin -- ./program fault 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: env UMGUARD_OPTIONS=bakcing=twin exits 2 %umguard-run -- ./program fault 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: unknown option {{.*}}bakcing{{.*}} did you mean {{.*}}backing

// RUN: exits 2 %umguard-run --suppressions=absent -- ./program fault 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: exits 2 %umguard-run -- ./absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: umguard: error: {{.*}}absent{{.*}}No such file

// RUN: standin-nvcc %root/test/cases/rules/managed_variable.ok.cu -o variable
// RUN: env STANDIN_FORBID_MANAGED=1 exits 2 %umguard-run -- ./variable 2>&1 | FileCheck %s --check-prefix=VARIABLE
// RUN: env STANDIN_FORBID_MANAGED=1 exits 2 %umguard-run -- sh -c './variable; exit 0' 2>&1 | FileCheck %s --check-prefix=VARIABLE
// VARIABLE: __managed__ variables{{.*}}umguard compile nvcc{{.*}}COMPILER_LAUNCHER=umguard;compile{{.*}}umguard instrument
// RUN: %umguard-run --allow-managed-variables -- ./variable 2>&1 | FileCheck %s --check-prefix=ALLOWED
// ALLOWED: umguard: not checked: the __managed__ variables
