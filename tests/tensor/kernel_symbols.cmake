# cmake -DNM=nm -DISA=avx2 -DOBJECTS=kernels.cpp.o -P kernel_symbols.cmake
#
# The linker keeps one copy of an inline function. If the kernels of one instruction set offered a
# copy of something that other code uses too, that code could crash on an older CPU.
execute_process(COMMAND "${NM}" --defined-only --extern-only --demangle ${OBJECTS}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
if(NOT listing MATCHES "recto::${ISA}::kKernels")
  message(FATAL_ERROR "${OBJECTS} does not hold the ${ISA} kernels")
endif()

string(REGEX MATCHALL " [TW] [^\n]*" functions "${listing}")
list(FILTER functions EXCLUDE REGEX "recto::${ISA}::|__clang_call_terminate")
if(functions)
  list(JOIN functions "\n" lines)
  message(FATAL_ERROR "The ${ISA} kernels share functions with other code:\n${lines}")
endif()
