#include "passes/libraries/Builtin.h"

#include "passes/libraries/Schema.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <mutex>

using namespace llvm;

namespace umguard::libraries {
namespace {

constexpr BuiltinFile Files[] = {
#include "BuiltinFiles.inc"
};

struct ParsedFile {
  std::once_flag Once;
  std::vector<Description> Entries;
  EntryIndex Index;
};

const EntryIndex &indexOfFile(std::size_t Number) {
  static std::array<ParsedFile, std::size(Files)> All;
  ParsedFile &Parsed = All[Number];
  std::call_once(Parsed.Once, [&] {
    // A unit test parses every file.
    Parsed.Entries = cantFail(parseLibraries(Files[Number].Text));
    Parsed.Index.add(Parsed.Entries);
  });
  return Parsed.Index;
}

} // namespace

bool BuiltinFile::mayDescribe(StringRef Function) const {
  return Prefixes.empty() || any_of(split(Prefixes, ' '), [&](StringRef Word) {
           return Function.starts_with(Word);
         });
}

ArrayRef<BuiltinFile> builtinFiles() { return Files; }

const Description *findBuiltin(StringRef Name, EntryIndex::Filter Applies) {
  for (auto [Number, File] : enumerate(Files))
    if (File.mayDescribe(Name))
      if (const Description *Found = indexOfFile(Number).find(Name, Applies))
        return Found;
  return nullptr;
}

} // namespace umguard::libraries
