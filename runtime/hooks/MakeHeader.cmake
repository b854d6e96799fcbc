# Writes the hookline.h that users get: the interface, with its private parts folded in and the
# runtime as assembly, so that a program needs nothing to link.
#
#   cmake -DSOURCE_DIR=runtime -DASSEMBLY_DIR=... -DOUTPUT=hookline.h -P MakeHeader.cmake

# The assembly joins that of whatever file includes the header. So its names must not collide with
# that file's, and its sections form one group, of which the linker keeps a single copy.
function(embeddable path result)
  file(READ ${path} text)
  # `.size` goes too: it fails on a symbol that link-time optimisation has discarded.
  set(group "__hookline_embedded,comdat")
  string(REGEX REPLACE "\n[ \t]*\\.(file|ident|addrsig|size)[^\n]*" "" text "\n${text}")
  string(REGEX REPLACE "[ \t]+" " " text "${text}")
  string(REGEX REPLACE "(# |//|#APP|#NO_APP)[^\n]*" "" text "${text}")
  string(REGEX REPLACE " *\n[ \n]*" "\n" text "${text}")
  string(REGEX REPLACE "\n\\.section \"?\\.(note\\.GNU-stack|linker-options)[^\n]*" "" text "${text}")
  # That note speaks for a whole object, so it goes into a section that the linker drops.
  string(REGEX REPLACE "\\.note\\.gnu\\.property[^\n]*" ".hookline.dropped,\"e\",%progbits" text "${text}")
  string(REGEX REPLACE "([^A-Za-z0-9_])\\.L" "\\1.Lhookline_" text "${text}")
  string(REGEX REPLACE "([^A-Za-z0-9_])_Z" "\\1__hookline_Z" text "${text}")
  string(REGEX REPLACE "\n\\.local [^\n]*\n\\.comm ([^,]*), ?([0-9]*), ?([0-9]*)"
    "\n.pushsection .bss,\"aw\",%nobits\n.balign \\3\n\\1: .zero \\2\n.popsection" text "${text}")
  # With each line apart, so that one match does not take the start of the next.
  string(REPLACE "\n" "\n\n" text "${text}")
  foreach(kind "text|ax|progbits" "rodata|a|progbits" "bss|aw|nobits" "data|aw|progbits")
    string(REPLACE "|" ";" kind ${kind})
    list(POP_FRONT kind name flags type)
    set(section ".${name}.hookline,\"${flags}\",%${type}")
    string(REGEX REPLACE "\n\\.(section \\.)?${name}(\\.[^\n]*|,[^\n]*)?\n" "\n.section ${section}\n"
      text "${text}")
    string(REGEX REPLACE "\n\\.pushsection \\.${name}[^\n]*" "\n.pushsection ${section}" text "${text}")
  endforeach()
  string(REPLACE "\n\n" "\n" text "${text}")
  string(REGEX REPLACE "(\\.init_array\\.00002)[^\n]*" "\\1,\"aw\",%init_array" text "${text}")
  string(REGEX REPLACE "(\n\\.(push)?section [^,\n]*), ?\"([a-zR]*)\", ?[@%]([a-z_]*)"
    "\\1,\"\\3G\",%\\4,${group}" text "${text}")
  set(text ".ifndef .Lhookline_embedded
.set .Lhookline_embedded, 1
.pushsection .text.hookline,\"axG\",%progbits,${group}${text}.popsection
.endif")
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  set(${result} "__asm__(\"${text}\\n\");\n" PARENT_SCOPE)
endfunction()

set(runtime "#if 0\n")
foreach(machine x86_64 aarch64)
  if(EXISTS ${ASSEMBLY_DIR}/embedded-${machine}.s)
    embeddable(${ASSEMBLY_DIR}/embedded-${machine}.s assembly)
    string(APPEND runtime "#elif defined(__${machine}__)\n${assembly}")
  endif()
endforeach()
string(APPEND runtime "#else\n#error \"this Hookline has no runtime for this machine\"\n#endif")

file(READ ${SOURCE_DIR}/include/hookline.h header)
file(READ ${SOURCE_DIR}/include/hookline_private.h private)
file(READ ${SOURCE_DIR}/abi/include/hookline/abi/note_kinds.h kinds)
string(REPLACE "#include \"hookline_private.h\"" "${private}" header "${header}")
string(REPLACE "#include \"hookline/abi/note_kinds.h\"" "${kinds}" header "${header}")
string(REPLACE "#include \"hookline_runtime.h\"" "${runtime}" header "${header}")
file(WRITE ${OUTPUT} "${header}")
