// Compares the built-in descriptions with the headers of the CUDA toolkit.

#include "passes/libraries/Catalog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include "gtest/gtest.h"

#include <set>

namespace umguard::libraries {
namespace {

/// The headers write `CUDAAPI` or `CUDARTAPI` before the name of each function.
std::set<std::string> functionsIn(llvm::StringRef Header) {
  std::set<std::string> Names;
  for (llvm::StringRef Marker : {" CUDAAPI ", " CUDARTAPI "})
    for (llvm::StringRef Rest : llvm::drop_begin(llvm::split(Header, Marker)))
      if (const llvm::StringRef Name = Rest.ltrim().take_while(
              [](char C) { return llvm::isAlnum(C) || C == '_'; });
          Name.starts_with("cu"))
        Names.insert(Name.str());
  return Names;
}

TEST(Toolkit, EveryFunctionOfTheRuntimeAndTheDriverIsDescribed) {
  llvm::SmallString<128> Compiler;
  if (llvm::sys::fs::real_path(UMGUARD_NVCC, Compiler))
    GTEST_SKIP() << "there is no CUDA toolkit";
  const std::string Include =
      llvm::sys::path::parent_path(Compiler).str() + "/../include/";

  const Catalog Known;
  // It stands for calls of other releases, by the start of their names.
  const Description *CatchAll = Known.find("cudaLaunchOfNextYear");
  std::set<std::string> All;
  for (const char *Name :
       {"cuda_runtime_api.h", "cuda_profiler_api.h", "cuda_gl_interop.h",
        "cuda_egl_interop.h", "cuda_vdpau_interop.h", "cuda.h", "cudaGL.h",
        "cudaEGL.h", "cudaVDPAU.h"})
    if (const auto Header = llvm::MemoryBuffer::getFile(Include + Name))
      All.merge(functionsIn((*Header)->getBuffer()));
  ASSERT_GT(All.size(), 600U) << Include;

  std::vector<std::string> Missing;
  for (const std::string &Name : All)
    if (const Description *Found = Known.find(Name);
        !Found || Found == CatchAll)
      Missing.push_back(Name);
  EXPECT_EQ(llvm::join(Missing, " "), "");
}

} // namespace
} // namespace umguard::libraries
