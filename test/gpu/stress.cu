// Correct programs that lean hard on the runtime. Each checks all that it
// computes. The stand-in interprets kernels, so there the sizes are smaller.
// flags: -O1

#include "test/gpu/Scenario.h"

#include <csignal>
#include <cstdint>
#include <fstream>
#include <future>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

using Word = unsigned long long;
using std::size_t;

#ifdef STANDIN
constexpr size_t Rounds = 10, Allocations = 2000, Touches = 5000;
constexpr size_t HugeBytes = 256 << 20, RandomBytes = 32 << 20, Stride = 509;
#else
constexpr size_t Rounds = 200, Allocations = 100000, Touches = 2000000;
constexpr size_t HugeBytes = 16UL << 30, RandomBytes = 1 << 30, Stride = 1;
#endif

__host__ __device__ Word pattern(size_t Index) {
  return (Index + 1) * 0x9E3779B97F4A7C15ULL;
}

__global__ void paint(Word *Data, size_t Count, size_t Step) {
  for (size_t I = (blockIdx.x * blockDim.x + threadIdx.x) * Step; I < Count;
       I += size_t{gridDim.x} * blockDim.x * Step)
    Data[I] = pattern(I);
}

/// Sums the differences from the pattern.
__global__ void checksum(const Word *Data, size_t Count, size_t Step,
                         Word *Sum) {
  Word Mine = 0;
  for (size_t I = (blockIdx.x * blockDim.x + threadIdx.x) * Step; I < Count;
       I += size_t{gridDim.x} * blockDim.x * Step)
    Mine += Data[I] - pattern(I);
  // On the mapped backing, each atomic is a round trip over the bus.
  if (Mine)
    atomicAdd(Sum, Mine);
}

__global__ void doubleEach(int **Cells, size_t Count) {
  const size_t I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    *Cells[I] *= 2;
}

constexpr unsigned Blocks = Stride == 1 ? 1024 : 1;

/// Managed words whose pattern only the GPU has seen.
static Word *painted(size_t Count, size_t Step) {
  Word *Data = nullptr;
  OK(cudaMallocManaged(&Data, Count * sizeof(Word)));
  paint<<<Blocks, 256>>>(Data, Count, Step);
  OK(cudaDeviceSynchronize());
  return Data;
}

static Word deviation(const Word *Data, size_t Count, size_t Step) {
  Word *Sum = nullptr;
  OK(cudaMallocManaged(&Sum, sizeof(Word)));
  *Sum = 0;
  checksum<<<Blocks, 256>>>(Data, Count, Step, Sum);
  OK(cudaDeviceSynchronize());
  return *Sum;
}

static void addOnOwnStream(int Start) {
  const cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  int *Values = managed(Start, cudaMemAttachHost);
  OK(cudaStreamAttachMemAsync(Stream, Values));
  for (size_t Round = 0; Round < Rounds; ++Round) {
    add<<<1, N, 0, Stream>>>(Values, 2);
    OK(cudaStreamSynchronize(Stream));
    for (int I = 0; I < N; ++I)
      Values[I] += I;
  }
  for (int I = 0; I < N; ++I)
    EXPECT(Values[I] == Start + int{Rounds} * (2 + I));
  OK(cudaFree(Values));
  OK(cudaStreamDestroy(Stream));
}

SCENARIO(sixteenThreads) {
  std::vector<std::thread> Threads;
  for (int T = 0; T < 16; ++T)
    Threads.emplace_back(addOnOwnStream, 1000 * T);
  for (std::thread &T : Threads)
    T.join();
}

SCENARIO(manySmallAllocations) {
  int **Cells = nullptr;
  OK(cudaMallocManaged(&Cells, Allocations * sizeof(int *)));
  for (size_t I = 0; I < Allocations; ++I) {
    OK(cudaMallocManaged(&Cells[I], 4 + I % 200));
    *Cells[I] = static_cast<int>(I);
  }
  // The second round starts from alternate pages, the worst case for mappings.
  for (size_t Round = 1; Round <= 2; ++Round) {
    doubleEach<<<(Allocations + 255) / 256, 256>>>(Cells, Allocations);
    OK(cudaDeviceSynchronize());
    for (size_t First = 0; First < Round; ++First)
      for (size_t I = First; I < Allocations; I += Round)
        EXPECT(*Cells[I] == static_cast<int>(I << Round));
  }
  for (size_t I = 0; I < Allocations; ++I)
    OK(cudaFree(Cells[I]));
}

SCENARIO(hugeAllocation) {
  constexpr size_t Count = HugeBytes / sizeof(Word);
  Word *Data = painted(Count, Stride);
  Word Added = 0;
  for (size_t I = (Count - 1) / Stride * Stride; I < Count;
       I -= Count / 1000 / Stride * Stride) {
    EXPECT(Data[I] == pattern(I));
    Data[I] += I;
    Added += I;
  }
  EXPECT(deviation(Data, Count, Stride) == Added);
  OK(cudaFree(Data));
}

SCENARIO(randomHostAccess) {
  constexpr size_t Count = RandomBytes / sizeof(Word);
  Word *Data = painted(Count, Stride);
  std::vector<std::uint8_t> Writes(Count / Stride);
  Word Written = 0;
  for (size_t Touch = 0; Touch < Touches; ++Touch) {
    const Word Random = pattern(Touch * Touch) >> 20;
    const size_t Slot = Random / 2 % Writes.size(), I = Slot * Stride;
    EXPECT(Data[I] == pattern(I) + Writes[Slot]);
    if (Random % 2) {
      ++Data[I];
      ++Writes[Slot];
      ++Written;
    }
  }
  EXPECT(deviation(Data, Count, Stride) == Written);
}

/// Each call meets pages that the CPU has not touched since a kernel ran.
SCENARIO(fileIo) {
  constexpr size_t Count = 40000, Size = Count * sizeof(Word);
  std::FILE *File = std::tmpfile();
  const int Descriptor = fileno(File);
  const auto Halves = [](Word *Data) {
    return std::vector<iovec>{{Data, Size / 2}, {Data + Count / 2, Size / 2}};
  };
  EXPECT(write(Descriptor, painted(Count, 1), Size) == Size);
  EXPECT(writev(Descriptor, Halves(painted(Count, 1)).data(), 2) == Size);
  EXPECT(pwrite(Descriptor, painted(Count, 1), Size, 2 * Size) == Size);
  OK(std::fseek(File, 0, SEEK_END));
  EXPECT(std::fwrite(painted(Count, 1), Size, 1, File) == 1);
  std::rewind(File);

  const auto Cleared = [] {
    Word *Data = painted(Count, 1);
    OK(cudaMemset(Data, 0, Size));
    OK(cudaDeviceSynchronize());
    return Data;
  };
  Word *Read[] = {Cleared(), Cleared(), Cleared(), Cleared()};
  EXPECT(read(Descriptor, Read[0], Size) == Size);
  EXPECT(readv(Descriptor, Halves(Read[1]).data(), 2) == Size);
  EXPECT(pread(Descriptor, Read[2], Size, 2 * Size) == Size);
  OK(std::fseek(File, 3 * Size, SEEK_SET));
  EXPECT(std::fread(Read[3], Size, 1, File) == 1);
  for (const Word *Data : Read)
    EXPECT(deviation(Data, Count, 1) == 0);
}

SCENARIO(fileStreams) {
  constexpr size_t Count = 40000, Size = Count * sizeof(Word);
  std::fstream File("/proc/self/fd/" + std::to_string(fileno(std::tmpfile())));
  Word *From = painted(Count, 1), *To = painted(Count, Count);
  EXPECT(File.write(reinterpret_cast<char *>(From), Size) && File.seekg(0));
  EXPECT(File.read(reinterpret_cast<char *>(To), Size));
  EXPECT(deviation(To, Count, 1) == 0);
}

static volatile char *GuardPage;
static volatile std::sig_atomic_t OwnFaults;

static void openGuardPage(int, siginfo_t *Fault, void *) {
  if (Fault->si_addr != GuardPage)
    _exit(3);
  OwnFaults = OwnFaults + 1;
  mprotect(Fault->si_addr, 1, PROT_READ | PROT_WRITE);
}

SCENARIO(ownSegvHandler) {
  int *Values = managed();
  GuardPage = static_cast<char *>(
      mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction Mine = {}, Before = {};
  Mine.sa_sigaction = openGuardPage;
  Mine.sa_flags = SA_SIGINFO;
  OK(sigaction(SIGSEGV, &Mine, &Before));
  EXPECT(Before.sa_handler == SIG_DFL);
  for (int Round = 1; Round <= int{Rounds}; ++Round) {
    add<<<1, N>>>(Values, 1);
    OK(cudaDeviceSynchronize());
    OK(mprotect(const_cast<char *>(GuardPage), 1, PROT_NONE));
    *GuardPage = 1;
    EXPECT(Values[0] == Round && OwnFaults == Round);
  }
}

SCENARIO(threadThatBlocksSignals) {
  const Word *Data = painted(1000, 1);
  std::thread([&] {
    sigset_t All;
    sigfillset(&All);
    OK(pthread_sigmask(SIG_SETMASK, &All, nullptr));
    EXPECT(Data[999] == pattern(999));
  }).join();
}

SCENARIO(threadCancelledInARead) {
  int *Values = managed(1), Pipe[2];
  OK(pipe(Pipe));
  std::thread Reader([&] { EXPECT(read(Pipe[0], Values, Bytes) < 0); });
  OK(pthread_cancel(Reader.native_handle()));
  Reader.join();
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 3);
}

SCENARIO(threadsThatShareOneArray) {
  constexpr size_t Count = RandomBytes / 4 / sizeof(Word), Threads = 8;
  Word *Data = painted(Count, Stride);
  std::vector<std::thread> Workers;
  for (size_t T = 0; T < Threads; ++T)
    Workers.emplace_back([=] {
      for (size_t I = T * Stride; I < Count; I += Threads * Stride)
        EXPECT(Data[I]++ == pattern(I));
    });
  for (std::thread &Worker : Workers)
    Worker.join();
  EXPECT(deviation(Data, Count, Stride) == (Count + Stride - 1) / Stride);
}

SCENARIO(forkedChildren) {
  int *Values = managed();
  for (int Round = 1; Round <= 5; ++Round) {
    add<<<1, N>>>(Values, 1);
    const pid_t Child = fork();
    if (Child == 0 && Round % 2)
      execlp("sh", "sh", "-c", "exit 7", nullptr);
    if (Child == 0)
      _exit(7);
    int Status = 0;
    EXPECT(waitpid(Child, &Status, 0) == Child && WEXITSTATUS(Status) == 7);
    OK(cudaDeviceSynchronize());
    OK(std::system("true"));
    EXPECT(Values[N - 1] == 2 * Round - 1);
    ++Values[N - 1];
  }
}

/// More streams than the GPU has queues, each with a copy and a kernel waiting
/// behind a host function that needs its data fetched.
SCENARIO(hostFunctionsOnManyStreams) {
  constexpr int Lanes = 40, Turns = 5;
  std::vector<std::pair<cudaStream_t, int *>> All;
  int *Scratch = nullptr;
  OK(cudaMalloc(&Scratch, Lanes * N * sizeof(int)));
  for (int Lane = 0; Lane < Lanes; ++Lane) {
    All.emplace_back(newStream(), managed(Lane, cudaMemAttachHost));
    OK(cudaStreamAttachMemAsync(All[Lane].first, All[Lane].second));
  }
  for (int Turn = 0; Turn < Turns; ++Turn)
    for (int Lane = 0; Lane < Lanes; ++Lane) {
      const auto [Stream, Values] = All[Lane];
      add<<<1, N, 0, Stream>>>(Values, 1);
      const auto Bump = [](void *Data) { *static_cast<int *>(Data) += 10; };
      OK(cudaLaunchHostFunc(Stream, Bump, Values));
      OK(cudaMemcpyAsync(Scratch + Lane * N, Values, N * sizeof(int),
                         cudaMemcpyDefault, Stream));
    }
  int Last = 0;
  OK(cudaMemcpy(&Last, Scratch, sizeof Last, cudaMemcpyDeviceToHost));
  EXPECT(Last == 11 * Turns);
  for (int Lane = 0; Lane < Lanes; ++Lane)
    EXPECT(*All[Lane].second == Lane + 11 * Turns);
}

SCENARIO(longQueueOfHostFunctions) {
  constexpr int Turns = 10 * Rounds;
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  for (int Turn = 0; Turn < Turns; ++Turn) {
    add<<<1, N, 0, Stream>>>(Values, 1);
    const auto Bump = [](void *Data) { *static_cast<int *>(Data) += 10; };
    OK(cudaLaunchHostFunc(Stream, Bump, Values));
  }
  OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 11 * Turns);
}

SCENARIO(hostFunctionThatWaitsForItsThread) {
  static std::promise<void> AllQueued;
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  const auto Wait = [](void *) { AllQueued.get_future().wait(); };
  const auto Bump = [](void *Data) { ++*static_cast<int *>(Data); };
  OK(cudaLaunchHostFunc(Stream, Wait, nullptr));
  for (int Turn = 0; Turn < 100; ++Turn)
    OK(cudaLaunchHostFunc(Stream, Bump, Values));
  AllQueued.set_value();
  OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 100);
}

/// Allocations of all sizes come and go, so their pages are used again.
SCENARIO(churn) {
  for (size_t Round = 0; Round < 10 * Rounds; ++Round) {
    const size_t Count = Stride << Round % (Stride == 1 ? 20 : 10);
    Word *Data = painted(Count, Stride);
    EXPECT(Data[Count - Stride]++ == pattern(Count - Stride));
    EXPECT(deviation(Data, Count, Stride) == 1);
    OK(cudaFree(Data));
  }
}
