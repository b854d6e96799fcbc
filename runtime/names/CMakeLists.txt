# Descriptors hold only symbols, to keep programs small. The plugin's filter and the recorder must
# derive the same names from them, so both use LLVM's demangler, a library that stands alone.
list(GET HOOKLINE_LLVM_MAJORS -1 newest)
hookline_library(names
  SOURCES qualified_name.cpp
  PRIVATE ${HOOKLINE_LLVM_${newest}_LIBRARIES}/libLLVMDemangle.a)
target_include_directories(hookline_names SYSTEM PRIVATE ${HOOKLINE_LLVM_${newest}_HEADERS})
