#include "tool/config/YamlShape.h"

#include "llvm/Support/YAMLParser.h"

#include <utility>

using namespace llvm;

namespace umguard::tool {
namespace {

/// `yaml::Input` recurses once for each level.
constexpr unsigned MaxYamlDepth = 32;

class ShapeCheck {
public:
  ShapeCheck(StringRef Text, SourceMgr &Sources)
      : Sources(Sources), Reached(SMLoc::getFromPointer(Text.begin())),
        Stream(Text, Sources, /*ShowColors=*/false) {}

  bool run() {
    bool IsFirst = true;
    for (yaml::Document &Document : Stream) {
      yaml::Node *Root = Document.getRoot();
      if (Root && !isa<yaml::NullNode>(Root) && !std::exchange(IsFirst, false))
        return reject(Root->getSourceRange().Start,
                      "expected one YAML document");
      if (!visit(Root, 0))
        return rejectSyntax();
    }
    return !Stream.failed() || rejectSyntax();
  }

private:
  bool visit(yaml::Node *Node, unsigned Depth) {
    if (!Node || Stream.failed())
      return false;
    Reached = Node->getSourceRange().Start;
    if (Depth > MaxYamlDepth)
      return reject(Reached, "this is nested too deeply");
    // `exclude: *.cu` is far more common than a real alias.
    if (auto *Alias = dyn_cast<yaml::AliasNode>(Node))
      return reject(SMLoc::getFromPointer(Alias->getName().begin()),
                    "put a value that starts with '*' in quotes");
    if (auto *Items = dyn_cast<yaml::SequenceNode>(Node))
      for (yaml::Node &Item : *Items)
        if (!visit(&Item, Depth + 1))
          return false;
    if (auto *Pairs = dyn_cast<yaml::MappingNode>(Node))
      for (yaml::KeyValueNode &Pair : *Pairs)
        if (!visit(Pair.getKey(), Depth + 1) ||
            !visit(Pair.getValue(), Depth + 1))
          return false;
    return true;
  }

  bool reject(SMLoc At, StringRef Problem) {
    Sources.PrintMessage(At, SourceMgr::DK_Error, Problem);
    return false;
  }

  /// The parser has usually said more, but stops in silence at a stray `%`.
  bool rejectSyntax() {
    return reject(Reached, "what follows is not valid YAML");
  }

  SourceMgr &Sources;
  /// The start of the last node that was read.
  SMLoc Reached;
  yaml::Stream Stream;
};

} // namespace

bool hasPlainShape(StringRef Text, SourceMgr &Sources) {
  return ShapeCheck(Text, Sources).run();
}

} // namespace umguard::tool
