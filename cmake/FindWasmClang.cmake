# Sets HOOKLINE_WASM_PROGRAMS to the folder of the first Clang that can link C++ for WebAssembly.
foreach(major IN LISTS HOOKLINE_LLVM_MAJORS)
  set(programs ${HOOKLINE_LLVM_${major}_PROGRAMS})
  set(libraries ${HOOKLINE_LLVM_${major}_LIBRARIES})
  file(GLOB_RECURSE builtins ${libraries}/clang/${major}/lib/libclang_rt.builtins-wasm32.a)
  if(builtins AND EXISTS ${programs}/clang++ AND EXISTS ${programs}/wasm-ld
     AND EXISTS ${libraries}/wasm32-wasi/libc++.a AND EXISTS ${libraries}/wasm32-wasi/libc++abi.a)
    set(HOOKLINE_WASM_PROGRAMS ${programs})
    return()
  endif()
endforeach()

set(major ${HOOKLINE_LLVM_TO_INSTALL})
hookline_missing("Clang's WebAssembly libraries" clang-${major} lld-${major} wasi-libc
  libc++-${major}-dev-wasm32 libc++abi-${major}-dev-wasm32 libclang-rt-${major}-dev-wasm32)
