# Writes OUTPUT, which defines builtinHeaders() from the files in headers/ and
# the public headers in PUBLIC, and frontendDigest() from those and SOURCES.
set(rows "")
macro(embed path text_variable)
  string(APPEND rows
         "{\"${path}\", R\"header(${${text_variable}})header\"},\n")
endmacro()

set(own ${CMAKE_CURRENT_LIST_DIR}/headers)
file(GLOB_RECURSE paths RELATIVE ${own} ${own}/*.h)
foreach(path IN LISTS paths)
  file(READ ${own}/${path} text)
  embed(${path} text)
endforeach()

file(GLOB_RECURSE paths RELATIVE ${PUBLIC} ${PUBLIC}/*.h)
foreach(path IN LISTS paths)
  file(READ ${PUBLIC}/${path} text)
  embed(common/${path} text)
endforeach()

# Clang's CUDA headers include these, which not every toolkit has.
set(text "")
foreach(name common/texture_fetch_functions.h common/curand_mtgp32_kernel.h
        fallback/crt/sm_70_rt.hpp windows/crtdbg.h windows/sdkddkver.h)
  embed(${name} text)
endforeach()

# Headers of older toolkits. What is left of them, every source has already.
foreach(name cuda_texture_types.h cuda_surface_types.h surface_functions.h
        sm_11_atomic_functions.h sm_12_atomic_functions.h
        sm_13_double_functions.h math_functions_dbl_ptx3.h)
  embed(common/${name} text)
endforeach()

# alias(HEADER NAMES...) embeds headers that only include HEADER.
macro(alias header)
  set(text "#include <${header}>\n")
  foreach(name ${ARGN})
    embed(${name} text)
  endforeach()
endmacro()
alias(cuda_runtime.h fallback/cuda_runtime_api.h fallback/driver_types.h
      fallback/driver_functions.h fallback/builtin_types.h
      fallback/library_types.h fallback/vector_functions.h
      fallback/device_functions.h fallback/device_atomic_functions.h
      fallback/device_launch_parameters.h fallback/math_functions.h)
alias(cooperative_groups.h fallback/cooperative_groups/reduce.h)
alias(mc_runtime.h common/mc_runtime_api.h common/mcr/mc_runtime.h
      common/mcr/mc_runtime_api.h common/mc_common.h)
alias(cooperative_groups.h common/maca_cooperative_groups.h)
alias(x86intrin.h windows/intrin.h)
alias(io.h windows/direct.h windows/conio.h)
alias(windows.h windows/synchapi.h windows/processthreadsapi.h
      windows/profileapi.h windows/winbase.h windows/mmsystem.h)
# NVTX has moved to a folder.
foreach(name nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h nvToolsExtSync.h)
  alias(nvtx3/${name} common/${name})
endforeach()
alias(mcblas.h common/mcblas/mcblas.h)

# MXMACA is the CUDA runtime under other names.
foreach(name types calls templates)
  file(READ ${own}/fallback/umguard/fallback/${name}.h text)
  string(REPLACE "cuda" "mc" text "${text}")
  string(REGEX MATCHALL "mcDevAttr[A-Za-z0-9]+ =" attributes "${text}")
  foreach(attribute IN LISTS attributes)
    string(REGEX REPLACE "mcDevAttr(.+) ="
           "#define mcDeviceAttribute\\1 mcDevAttr\\1\n" line "${attribute}")
    string(APPEND text "${line}")
  endforeach()
  embed(common/umguard/maca/${name}.h text)
endforeach()
file(READ ${own}/fallback/cublas_v2.h text)
string(REPLACE "#include <cuComplex.h>" "" text "${text}")
string(REPLACE "cuda" "mc" text "${text}")
string(REPLACE "cublas" "mcblas" text "${text}")
string(REPLACE "CUBLAS" "MCBLAS" text "${text}")
embed(common/mcblas.h text)

set(digest "")
foreach(source IN LISTS SOURCES)
  file(MD5 ${source} sum)
  string(APPEND digest ${sum})
endforeach()
string(MD5 digest "${digest}${rows}")

file(WRITE ${OUTPUT} "#include \"passes/frontend/parse/BuiltinHeaders.h\"

namespace umguard::frontend {

static constexpr BuiltinHeader EmbeddedHeaders[] = {\n${rows}};

llvm::ArrayRef<BuiltinHeader> builtinHeaders() { return EmbeddedHeaders; }

llvm::StringRef frontendDigest() { return \"${digest}\"; }

} // namespace umguard::frontend
")
