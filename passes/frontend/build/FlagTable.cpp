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
    common("-target --target", Value, Action::Triple),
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
           "-mavx512cd -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16 "
           "-fno-signed-char -fno-unsigned-char -fcoroutines -msse -msse2",
           Switch, Action::Keep),
    common("-march= -mcpu= -fpack-struct -ftemplate-depth -fconstexpr-depth=",
           Prefix, Action::Keep),
    common("-ffast-math -Ofast", Switch, Action::Replace, "-D__FAST_MATH__"),
    common("-stdlib=libc++ -m32 -mx32 -ansi -nostdinc -nostdinc++ -undef",
           Switch, Action::Ignore),
    common("-f -m", Prefix, Action::Ignore),
    common("-iprefix -iwithprefix -iwithprefixbefore -specs", Value,
           Action::Ignore),

    common("-Xpreprocessor -c -S -E -w -v -s -M -MM -MD -MMD -MP -MG "
           "-pipe -pg -pie -no-pie -rdynamic -emit-llvm -- --coverage",
           Switch, Action::Drop),
    // The options of these two families that shape only the machine code or the
    // compiler's messages.
    common("-fPI -fpi -fno-PI -fno-pi -fplt -fno-plt -fvisibility -flto "
           "-fno-lto -ffat-lto -fno-fat-lto -fuse- -fdiagnostics- -fcolor- "
           "-fno-diagnostics- -fno-color- -fansi-escape -fmessage-length "
           "-fmax-errors -ferror-limit -ftemplate-backtrace -fstack- "
           "-fno-stack- -fcf-protection -fomit- -fno-omit- -ffunction-sections "
           "-fdata-sections -fstrict- -fno-strict- -funroll- -fno-unroll- "
           "-finline -fno-inline -ftree- -fno-tree- -fvectorize -fprofile- "
           "-ftest-coverage -fcoverage- -fdebug- -ffile-prefix-map "
           "-fmacro-prefix-map -fno-common -fwrapv -ftrapv -fpermissive "
           "-fmath-errno -fno-math-errno -ftrapping-math -fno-trapping-math "
           "-fno-fast-math -ffinite-math -fno-finite-math -funsafe-math -ffp- "
           "-fsigned-zeros -fno-signed-zeros -fasynchronous-unwind -funwind- "
           "-fno-asynchronous-unwind -fno-unwind- -fno-semantic- -falign- "
           "-fno-builtin -fmerge- -fno-gnu-unique -faligned-new -fsized- "
           "-fopenmp-simd -fsanitize -fno-sanitize -ftime- -fpch- -fno-pch- "
           "-fsyntax-only -frecord- -frandom-seed -fno-optimize- -fno-ident "
           "-fno-canonical- -fno-elide- -fno-threadsafe- -fno-delete-null "
           "-finput-charset -fexec-charset -fmodules-ts -fmodule-mapper "
           "-fdeps- -fcuda- -fgpu- -m64 -mtune= -mfpmath= -mcmodel= -mabi=lp64 "
           "-mlittle-endian -mbranch-protection -moutline- -mno-outline- "
           "-momit- -mno-omit- -mprefer- -mtls- -mcx16 -mthreads",
           Prefix, Action::Drop),
    common("-W -O -g -l -L -B -R -pedantic -static -shared -stdlib= "
           "-no -save-temps --save-temps --cuda- --no- --offload- --gcc- "
           "--gpu-max-threads-per-block= --driver-mode= --maca- -Q",
           Prefix, Action::Drop),
    common("-MF -MT -MQ -MJ -L -l -Xlinker -Xassembler -Xarch_host "
           "-Xarch_device -Xcuda-ptxas -Xcuda-fatbinary -mllvm --param "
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
    nvcc("-use_fast_math --use_fast_math", Switch, Action::Replace,
         "-D__USE_FAST_MATH__"),
    nvcc("-target-dir --target-directory", Value, Action::Triple),
    nvcc("-G --device-debug", Switch, Action::Replace, "-D__CUDACC_DEBUG__"),
    nvcc("-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
         "-forward-unknown-to-host-linker --forward-unknown-to-host-linker "
         "-forward-unknown-opts --forward-unknown-opts -lineinfo "
         "--generate-line-info -optix-ir --optix-ir -objtemp "
         "--objdir-as-tempdir --compile "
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
         "--time -compress-mode --compress-mode -opt-info --optimization-info "
         "-static-global-template-stub --static-global-template-stub "
         "-device-entity-has-hidden-visibility "
         "--device-entity-has-hidden-visibility --ftemplate-depth "
         "--ftemplate-backtrace-limit -Ofc --Ofast-compile",
         Value, Action::Drop),
};

constexpr FlagSpec MsvcTable[] = {
    common("-I", JoinedValue, Action::Directory, "-I"),
    common("-external:I -imsvc", JoinedValue, Action::Directory, "-isystem"),
    common("-FI", JoinedValue, Action::ForcedInclude, "-include"),
    common("-D", JoinedValue, Action::Macro, "-D"),
    common("-U", JoinedValue, Action::Macro, "-U"),
    common("-std:", JoinedValue, Action::Standard),
    common("-Fo", JoinedValue, Action::Output),
    common("-TP", Switch, Action::Language, "c++"),
    common("-TC", Switch, Action::Language, "c"),
    common("-openmp", Prefix, Action::Replace, "-fopenmp"),
    common("-J", Switch, Action::Replace, "-funsigned-char"),
    common("-MDd -MTd -LDd", Switch, Action::Replace, "-D_DEBUG"),
    common("-arch:AVX", Switch, Action::Replace, "-mavx"),
    common("-arch:AVX2", Switch, Action::Replace, "-march=x86-64-v3"),
    common("-arch:AVX512", Switch, Action::Replace, "-march=x86-64-v4"),
    common("-Zp -clr -ZW -Za", Prefix, Action::Ignore),
    common("-c -MD -MT -LD -FS -FC -JMC -nologo -bigobj -utf-8 -showIncludes",
           Switch, Action::Drop),
    common("-EH -O -W -w -G -Z -Y -RTC -MP -Fd -Fp -Fe -Fa -FA -FR -Fr -fp: "
           "-sdl -permissive -external: -diagnostics: -errorReport: -analyze "
           "-guard: -favor: -Q -arch:SSE -source-charset: -execution-charset: "
           "-experimental: -fsanitize -volatile: -d2",
           Prefix, Action::Drop),
};

/// A name may stand in two rows, as `-L` does in `-L DIR` and `-LDIR`.
using SpecIndex = StringMap<SmallVector<const FlagSpec *, 1>>;

SpecIndex indexByName(ArrayRef<FlagSpec> Specs) {
  SpecIndex Result;
  for (const FlagSpec &Spec : Specs)
    for (StringRef Name : split(Spec.Names, ' '))
      Result[Name].insert(Result[Name].begin(), &Spec);
  return Result;
}

std::optional<FlagMatch> matchRest(const FlagSpec &Spec, StringRef Rest) {
  if (Rest.empty() || Spec.Form == Prefix)
    return FlagMatch{&Spec, std::nullopt};
  if (Spec.Form != Switch &&
      (Rest.consume_front("=") || Spec.Form == JoinedValue))
    return FlagMatch{&Spec, Rest};
  return std::nullopt;
}

/// `Key` is `Word` as the table spells it, and as long.
std::optional<FlagMatch> matchIn(const SpecIndex &Index, StringRef Key,
                                 StringRef Word) {
  constexpr std::size_t LongestName = 48;
  for (StringRef Name = Key.take_front(LongestName); !Name.empty();
       Name = Name.drop_back()) {
    auto Found = Index.find(Name);
    if (Found == Index.end())
      continue;
    for (const FlagSpec *Spec : Found->second)
      if (auto Match = matchRest(*Spec, Word.drop_front(Name.size())))
        return Match;
  }
  return std::nullopt;
}

} // namespace

std::optional<FlagMatch> matchFlag(StringRef Word) {
  static const SpecIndex Index = indexByName(Table);
  return matchIn(Index, Word, Word);
}

std::optional<FlagMatch> matchMsvcFlag(StringRef Word) {
  static const SpecIndex Index = indexByName(MsvcTable);
  return matchIn(
      Index, Word.starts_with("/") ? "-" + Word.substr(1).str() : Word.str(),
      Word);
}

} // namespace umguard::frontend
