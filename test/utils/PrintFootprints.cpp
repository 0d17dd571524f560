// print-footprints FILE [FLAGS...] prints each kernel's footprint, in the order
// of the source, and fails if computing it changes the kernel's module.

#include "passes/footprint/Footprint.h"
#include "test/utils/CompiledFile.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace umguard;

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
  const CompiledFile P(Count, Arguments);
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
