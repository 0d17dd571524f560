# Writes OUTPUT, which defines builtinHeaders() from the files in headers/ and
# the public headers in PUBLIC.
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

# Clang's CUDA wrapper includes these, which not every toolkit has.
set(text "")
foreach(name texture_fetch_functions curand_mtgp32_kernel)
  embed(common/${name}.h text)
endforeach()

file(WRITE ${OUTPUT} "#include \"passes/frontend/BuiltinHeaders.h\"

llvm::ArrayRef<umguard::frontend::BuiltinHeader>
umguard::frontend::builtinHeaders() {
  static constexpr BuiltinHeader Headers[] = {\n${rows}};
  return Headers;
}
")
