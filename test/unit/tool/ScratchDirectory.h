#ifndef UMGUARD_TEST_UNIT_TOOL_SCRATCHDIRECTORY_H
#define UMGUARD_TEST_UNIT_TOOL_SCRATCHDIRECTORY_H

#include "llvm/Support/Error.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace umguard::tool {

/// A fixture with a directory of its own.
class ScratchDirectory : public testing::Test {
protected:
  void SetUp() override { ASSERT_NE(mkdtemp(Root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(Root); }

  std::string path(const std::string &Name) const { return Root + "/" + Name; }

  std::string write(const std::string &Name, const std::string &Text) const {
    std::ofstream(path(Name)) << Text;
    return path(Name);
  }

  std::string read(const std::string &Name) const {
    return (std::ostringstream() << std::ifstream(path(Name)).rdbuf()).str();
  }

  std::string Root = testing::TempDir() + "umguard-XXXXXX";
};

/// Empty on success.
template <typename T> std::string errorOf(llvm::Expected<T> Result) {
  return llvm::toString(Result.takeError());
}

} // namespace umguard::tool

#endif
