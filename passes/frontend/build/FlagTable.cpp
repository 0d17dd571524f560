#include "passes/frontend/build/FlagTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

using enum FlagForm;
using Action = FlagAction;

constexpr FlagSpec common(StringRef Names, FlagForm Form, Action Does,
                          StringRef Spelling = "") {
  return {Names, Form, Does, Spelling, /*NvccOnly=*/false};
}

constexpr FlagSpec nvcc(StringRef Names, FlagForm Form, Action Does,
                        StringRef Spelling = "") {
  return {Names, Form, Does, Spelling, /*NvccOnly=*/true};
}

constexpr FlagSpec Table[] = {
    common("-I --include-path --include-directory", JoinedValue,
           Action::Directory, "-I"),
    common("-isystem --system-include -cxx-isystem", JoinedValue,
           Action::Directory, "-isystem"),
    common("-iquote", JoinedValue, Action::Directory, "-iquote"),
    common("-idirafter", JoinedValue, Action::Directory, "-idirafter"),
    common("-include --include --pre-include -imacros", JoinedValue,
           Action::ForcedInclude, "-include"),
    common("-D --define-macro", JoinedValue, Action::Macro, "-D"),
    common("-U --undefine-macro", JoinedValue, Action::Macro, "-U"),
    common("-std --std", Value, Action::Standard),
    common("-x --x --language", JoinedValue, Action::Language),
    common("-o --output-file --output", JoinedValue, Action::Output),
    common("--sysroot -isysroot", JoinedValue, Action::Sysroot),
    common("--cuda-path", Value, Action::CudaPath),
    common("--cuda-gpu-arch --offload-arch", Value, Action::Architecture),
    common("-fgpu-default-stream", Value, Action::DefaultStream),
    common("-Wp,", JoinedValue, Action::PreprocessorOptions),
    common("@", JoinedValue, Action::ResponseFile),
    common("-fopenmp -fopenmp=libomp -fopenmp=libgomp -fopenmp=libiomp5 "
           "-qopenmp -mp",
           Switch, Action::Replace, "-fopenmp"),
    common("-fgpu-rdc -fcuda-rdc", Switch, Action::Replace, "-fgpu-rdc"),
    common("-fno-gpu-rdc -fno-cuda-rdc", Switch, Action::Replace,
           "-fno-gpu-rdc"),
    common("-pthread -fexceptions -fno-exceptions -frtti -fno-rtti "
           "-fsigned-char -funsigned-char -fshort-enums -fshort-wchar "
           "-fms-extensions -fdeclspec -fchar8_t -fno-char8_t -fgnu89-inline "
           "-fno-operator-names -fno-access-control -fcommon -mfma -mf16c "
           "-mbmi -mbmi2 -mlzcnt -mpopcnt -maes -mpclmul -msha -mssse3 -msse3 "
           "-msse4 -msse4.1 -msse4.2 -mavx -mavx2 -mavx512f -mavx512bw "
           "-mavx512cd -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16",
           Switch, Action::Keep),
    common("-march=", Prefix, Action::Keep),

    common("-Xpreprocessor -c -S -E -w -v -s -M -MM -MD -MMD -MP -MG "
           "-pipe -pg -pie -no-pie -rdynamic -ansi -emit-llvm -- --coverage",
           Switch, Action::Drop),
    common("-f -m -W -O -g -l -L -B -R -pedantic -static -shared -stdlib= "
           "-no -save-temps --save-temps --cuda- --no- --offload- --gcc- "
           "--gpu-max-threads-per-block= --target= --driver-mode= --maca- -Q",
           Prefix, Action::Drop),
    common("-MF -MT -MQ -MJ -L -l -Xlinker -Xassembler -Xarch_host "
           "-Xarch_device -Xcuda-ptxas -Xcuda-fatbinary -mllvm -target --param "
           "-include-pch -resource-dir -u -z -m",
           Value, Action::Drop),

    nvcc("-arch --gpu-architecture -gencode --generate-code", Value,
         Action::Architecture),
    nvcc("-default-stream --default-stream", Value, Action::DefaultStream),
    nvcc("-rdc --relocatable-device-code", Value, Action::Relocatable),
    nvcc("-Xcompiler --compiler-options", Value, Action::HostOptions),
    nvcc("-optf --options-file", Value, Action::ResponseFile),
    nvcc("-dc --device-c", Switch, Action::Replace, "-fgpu-rdc"),
    nvcc("-dw --device-w", Switch, Action::Replace, "-fno-gpu-rdc"),
    nvcc("-ewp --extensible-whole-program", Switch, Action::Replace,
         "-D__CUDACC_EWP__"),
    nvcc("-ccbin --compiler-bindir", Value, Action::HostCompiler),
    nvcc("-extended-lambda --extended-lambda -expt-extended-lambda "
         "--expt-extended-lambda",
         Switch, Action::Replace, "-D__CUDACC_EXTENDED_LAMBDA__"),
    nvcc("-expt-relaxed-constexpr --expt-relaxed-constexpr", Switch,
         Action::Replace, "-D__CUDACC_RELAXED_CONSTEXPR__"),
    nvcc("-G --device-debug", Switch, Action::Replace, "-D__CUDACC_DEBUG__"),
    nvcc("-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
         "-forward-unknown-to-host-linker --forward-unknown-to-host-linker "
         "-forward-unknown-opts --forward-unknown-opts -lineinfo "
         "--generate-line-info -use_fast_math --use_fast_math --compile "
         "-dlink --device-link -dlto --dlink-time-opt -ptx --ptx "
         "-cubin --cubin -fatbin --fatbin -lib --lib -keep --keep --debug "
         "--verbose --shared --disable-warnings -restrict --restrict "
         "--m64 -res-usage --resource-usage -src-in-ptx --source-in-ptx "
         "-allow-unsupported-compiler --allow-unsupported-compiler "
         "--Wno-deprecated-gpu-targets --Wno-deprecated-declarations "
         "--Wreorder --Wdefault-stream-launch --Wext-lambda-captures-this "
         "-extra-device-vectorization --extra-device-vectorization -err-no "
         "--display-error-number --generate-dependencies-with-compile "
         "--use-local-env -use-local-env",
         Switch, Action::Drop),
    nvcc("-code --gpu-code -Xptxas --ptxas-options "
         "-Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin --linker-options "
         "--archive-options -Xarchive -maxrregcount --maxrregcount -cudart "
         "--cudart -cudadevrt --cudadevrt -t --threads -ftz --ftz -prec-div "
         "--prec-div -prec-sqrt --prec-sqrt -fmad --fmad --optimize --machine "
         "--Werror -diag-suppress --diag-suppress -diag-warn --diag-warn "
         "-diag-error --diag-error -odir --output-directory -keep-dir "
         "--keep-dir --library --library-path -split-compile --split-compile "
         "-dopt --dopt --dependency-output --dependency-target-name -time "
         "--time -compress-mode --compress-mode -target-dir --target-directory "
         "-static-global-template-stub --static-global-template-stub "
         "-device-entity-has-hidden-visibility "
         "--device-entity-has-hidden-visibility --ftemplate-depth "
         "--ftemplate-backtrace-limit -Ofc --Ofast-compile",
         Value, Action::Drop),
};

/// A name may stand in two rows, as `-L` does in `-L DIR` and `-LDIR`.
const StringMap<SmallVector<const FlagSpec *, 1>> &specsByName() {
  static const auto Index = [] {
    StringMap<SmallVector<const FlagSpec *, 1>> Result;
    for (const FlagSpec &Spec : Table)
      for (StringRef Name : split(Spec.Names, ' '))
        Result[Name].insert(Result[Name].begin(), &Spec);
    return Result;
  }();
  return Index;
}

std::optional<FlagMatch> matchRest(const FlagSpec &Spec, StringRef Rest) {
  if (Rest.empty() || Spec.Form == Prefix)
    return FlagMatch{&Spec, std::nullopt};
  if (Spec.Form != Switch &&
      (Rest.consume_front("=") || Spec.Form == JoinedValue))
    return FlagMatch{&Spec, Rest};
  return std::nullopt;
}

} // namespace

std::optional<FlagMatch> matchFlag(StringRef Word) {
  constexpr std::size_t LongestName = 48;
  for (StringRef Name = Word.take_front(LongestName); !Name.empty();
       Name = Name.drop_back()) {
    auto Found = specsByName().find(Name);
    if (Found == specsByName().end())
      continue;
    for (const FlagSpec *Spec : Found->second)
      if (auto Match = matchRest(*Spec, Word.drop_front(Name.size())))
        return Match;
  }
  return std::nullopt;
}

} // namespace umguard::frontend
