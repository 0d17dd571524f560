#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/FunctionNames.h"
#include "passes/libraries/Builtin.h"
#include "passes/libraries/Fit.h"
#include "passes/libraries/Schema.h"
#include "passes/libraries/Signature.h"
#include "passes/libraries/Symbols.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

#include "gtest/gtest.h"

namespace umguard::libraries {
namespace {

std::vector<Description> entries(llvm::StringRef Text) {
  return llvm::cantFail(parseLibraries(Text));
}

std::string errorOf(const std::string &Entry) {
  auto Parsed = parseLibraries("libraries:\n- " + Entry);
  return Parsed ? "" : llvm::toString(Parsed.takeError());
}

std::vector<unsigned> list(llvm::ArrayRef<unsigned> Numbers) { return Numbers; }

/// A few lines of IR, in which `#0` marks a function of a system header.
class Code {
public:
  explicit Code(const std::string &Text) {
    llvm::SMDiagnostic Problem;
    Module = llvm::parseAssemblyString(Text + "\nattributes #0 = { \"" +
                                           std::string(attr::System) + "\" }",
                                       Problem, Context);
    EXPECT_TRUE(Module) << Problem.getMessage().str();
  }

  const llvm::Module &module() const { return *Module; }
  const llvm::Function &first() const { return *Module->begin(); }
  const Description *describedIn(const Catalog &Known) const {
    return Known.find(first(), nameOf(first()).Qualified);
  }

private:
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> Module;
};

TEST(Schema, EntriesInheritFromTheirGroup) {
  const auto All = entries(R"(libraries:
- launches: true
  stream-argument: 0
  entries:
  - function: a
  - {function: [b, c], stream-argument: last}
)");
  ASSERT_EQ(All.front().Entries.size(), 2U);
  const Description &A = All.front().Entries[0];
  const Description &B = All.front().Entries[1];
  EXPECT_TRUE(A.Launches && B.Launches);
  EXPECT_EQ(spell(A.Roles.at(Role::Stream)), "0");
  EXPECT_EQ(spell(B.Roles.at(Role::Stream)), "last");
  EXPECT_EQ(B.Functions, (std::vector<std::string>{"b", "c"}));
}

TEST(Schema, KeepingNothingDiffersFromNotSaying) {
  const auto All =
      entries("libraries: [{function: a}, {function: b, keeps: []}]");
  EXPECT_FALSE(All[0].Keeps);
  EXPECT_EQ(All[1].Keeps, Arguments());
  EXPECT_EQ(entries(printLibraries(All))[1].Keeps, Arguments());
}

TEST(Schema, NamesWhatIsWrong) {
  EXPECT_EQ(errorOf("{function: f, lanches: true}"),
            "line 2: unknown key 'lanches'; did you mean 'launches'?");
  EXPECT_EQ(errorOf("{function: f, syncs: all}"),
            "line 2: unknown value 'all'; expected one of none, stream, event, "
            "device");
  EXPECT_EQ(errorOf("{function: f, frees-argument: -1}"),
            "line 2: expected an argument's number from 0 to 255, or its name, "
            "but found '-1'");
  EXPECT_EQ(errorOf("{function: f, gpu-reads: 0}"),
            "line 2: a key that starts with 'gpu-' needs 'launches: true'");
  EXPECT_EQ(errorOf("{function: f, entries: [{function: g}]}"),
            "line 2: an entry has either 'function' or 'entries'");
  EXPECT_EQ(errorOf("function: f\n  syncs:\n\n  launches: true"),
            "line 3: 'syncs' has no value");
  EXPECT_EQ(errorOf("f"), "line 2: expected 'key: value' pairs");
}

TEST(Builtin, EveryFileReadsBackAsItIsPrinted) {
  for (const BuiltinFile &File : builtinFiles()) {
    auto Parsed = parseLibraries(File.Text);
    ASSERT_TRUE(bool(Parsed))
        << File.Name.str() << ": " << llvm::toString(Parsed.takeError());
    const std::string Printed = printLibraries(*Parsed);
    EXPECT_EQ(printLibraries(entries(Printed)), Printed) << File.Name.str();
  }
}

TEST(Builtin, EveryNameCanBeFound) {
  for (const BuiltinFile &File : builtinFiles())
    forEachEntry(entries(File.Text), [&](const Description &Entry) {
      EXPECT_FALSE(Entry.Library.empty()) << Entry.Functions.front();
      for (const std::string &Name : Entry.Functions) {
        if (!Name.starts_with("{")) {
          EXPECT_TRUE(File.mayDescribe(Name)) << Name;
        }
        if (Name.find_first_of("*?{") == std::string::npos) {
          EXPECT_EQ(canonicalName(Name), Name);
          // No glob of another library hides it.
          EXPECT_EQ(Catalog().find(Name)->Library, Entry.Library) << Name;
        } else {
          auto Glob = llvm::GlobPattern::create(Name, /*MaxSubPatterns=*/256);
          EXPECT_TRUE(llvm::expectedToOptional(std::move(Glob))) << Name;
        }
      }
    });
}

TEST(Catalog, LeavesTheUsersFunctionsAlone) {
  const Catalog Known;
  EXPECT_TRUE(Code("declare i64 @write(i32, ptr, i64)").describedIn(Known));
  EXPECT_FALSE(Code("declare void @_Z5writePf(ptr)").describedIn(Known));
  EXPECT_FALSE(Code("define void @write() { ret void }").describedIn(Known));
  EXPECT_FALSE(Code("declare void @cudaHelperInit()").describedIn(Known));
  EXPECT_FALSE(Code("declare void @cudaFuncOfMine()").describedIn(Known));
  EXPECT_TRUE(Code("declare void @cudaFuncOfNextYear() #0").describedIn(Known));
  EXPECT_FALSE(
      Code("declare void @_Z6listenP8Listener(ptr) #0").describedIn(Known));
}

TEST(Catalog, TheUsersFirstMatchOverridesAllElse) {
  const auto All = entries(R"(libraries:
- {function: cudaFree, signature: "cudaFree(float*"}
- {function: "cuda*"}
- {function: cudaFree}
)");
  const Catalog Known(All);
  EXPECT_EQ(Code("declare i32 @cudaFree(ptr) #0").describedIn(Known), &All[1]);
  EXPECT_EQ(
      Code("define void @_Z8cudaFreePf(ptr) { ret void }").describedIn(Known),
      All.data());
}

TEST(BoundCall, CountsArgumentsAsTheSourceDoes) {
  // Pair f(Empty, Span Bytes, const float *In, cudaStream_t On, ...)
  const Code Callee(R"(declare void @f(ptr sret(i128), ptr, i64, ptr, ptr, ...)
    "umguard-parameters"=",,,Empty;1,,Bytes,Span;3,const,In,float*;4,pointer,On,cudaStream_t;")");
  const Signature Declared(Callee.first());
  auto Find = [&](const std::string &Picked) {
    const std::string Text =
        "libraries: {function: f, cpu-reads: " + Picked + "}";
    const Description Entry = entries(Text).front();
    return list(BoundCall(Entry, Declared, 6).find(Entry.CpuReads));
  };
  EXPECT_EQ(Find("0"), list({}));
  EXPECT_EQ(Find("2"), list({3}));
  EXPECT_EQ(Find("all"), list({3, 4, 5}));
  EXPECT_EQ(Find("[last, Bytes]"), list({1, 5}));
  EXPECT_EQ(Find("(cudaStream_t)"), list({4}));
}

TEST(FitCheck, TellsWrongFromUnused) {
  const auto All = entries(R"(libraries:
- {function: f, frees-argument: 1}
- {function: g, frees-argument: 0}
- {function: h}
)");
  FitCheck Check(All);
  Check.add(Code("declare void @f(ptr)\n"
                 "declare void @_Z1gi(i32)\n"
                 "declare void @_Z1gPv(ptr)")
                .module());
  const std::vector<Misfit> Found = Check.misfits();
  ASSERT_EQ(Found.size(), 3U);
  EXPECT_EQ(Found[0].Is, Misfit::Always);
  EXPECT_EQ(Found[0].Message,
            "'frees-argument' is 1, but 'f' takes 1 argument");
  EXPECT_EQ(Found[1].Is, Misfit::Sometimes);
  EXPECT_EQ(Found[2].Is, Misfit::Unused);
}

} // namespace
} // namespace umguard::libraries
