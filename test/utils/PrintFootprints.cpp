// print-footprints FILE [FLAGS...] prints each kernel's footprint, in the order
// of the source, and fails if computing it changes the kernel's module.

#include "passes/footprint/Footprint.h"
#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Project.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace umguard;

static const ExitOnError Checked("print-footprints: ");

static void require(bool Condition, const Twine &Message) {
  if (!Condition)
    Checked(createStringError(Message));
}

static std::vector<const Function *> kernelsOf(Program &P) {
  std::vector<const Function *> Kernels;
  for (const Function &Stub : P.host())
    if (Stub.hasFnAttribute(attr::Kernel) &&
        !Stub.hasFnAttribute(attr::System)) {
      Kernels.push_back(P.deviceKernel(Stub));
      require(Kernels.back(), "no device code for " + Stub.getName());
    }
  sort(Kernels, [](const Function *A, const Function *B) {
    return A->getSubprogram()->getLine() < B->getSubprogram()->getLine();
  });
  return Kernels;
}

int main(int Count, char **Arguments) {
  require(Count > 1, "no file given");
  ProjectRequest Request;
  Request.Paths = {Arguments[1]};
  Request.Flags = {"-std=c++17"};
  Request.Flags.insert(Request.Flags.end(), Arguments + 2, Arguments + Count);
  FrontendOptions Options;
  Options.CacheDirectory = defaultCacheDirectory();
  const auto Built = compile(Checked(loadProject(Request)).Commands, Options);
  require(!Built->plans().empty(), Built->units().front().Diagnostics);
  const std::unique_ptr<Program> P = Checked(Built->link(Built->plans()[0]));

  const std::vector<const Function *> Kernels = kernelsOf(*P);
  require(!Kernels.empty(), "no kernels");
  const Module &Device = *Kernels.front()->getParent();
  const auto Before = StructuralHash(Device, /*DetailedHash=*/true);
  for (const Function *Kernel : Kernels)
    outs() << "kernel " << Kernel->getSubprogram()->getName().split('<').first
           << '\n'
           << toString(computeFootprint(*Kernel));
  require(StructuralHash(Device, /*DetailedHash=*/true) == Before,
          "the module changed");
}
