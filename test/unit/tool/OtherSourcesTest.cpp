// Which sources, beside those of a rewrite, use a file that it may edit.

#include "tool/commands/OtherSources.h"

#include "test/unit/tool/ScratchDirectory.h"

namespace umguard::tool {
namespace {

class OtherSource : public ScratchDirectory {
protected:
  /// Whether a source with this text uses one that defines `run`.
  bool uses(const std::string &Text, const std::string &Own = "void run() {}") {
    CompileCommand Analysed;
    Analysed.File = write("a.cu", Own);
    write("b.cu", Text);
    return !OtherSources({Analysed}, {}).userOf(Analysed.File, {"run"}).empty();
  }
};

TEST_F(OtherSource, UsesWhatItMentionsOrIncludes) {
  EXPECT_TRUE(uses("void run(); int main() { run(); }"));
  EXPECT_TRUE(uses("#if 0\n#include \"a.cu\"\n#endif"));
  EXPECT_FALSE(uses("// run\nint rerun;"));
}

TEST_F(OtherSource, CannotUseAFileThatItCannotBeLinkedWith) {
  EXPECT_FALSE(uses("#include <cstdio>\nvoid run() { puts(\"\"); }"));
  EXPECT_FALSE(uses("int main(int, char **) { run(); }", "int main() {}"));
}

TEST_F(OtherSource, MayRepeatADefinitionThatIsNotStrong) {
  for (const std::string Both :
       {"static void f() {}", "inline void f() {}", "LOCAL void f() {}",
        "template <class T> void f() {}", "namespace { void f() {} }",
        "#ifdef TEST\nint main() {}\n#endif", "TEST(A, B) {}"})
    EXPECT_TRUE(uses(Both + "\nauto *P = run;", Both)) << Both;
}

} // namespace
} // namespace umguard::tool
