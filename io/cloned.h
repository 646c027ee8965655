#pragma once

// Compiles a function, with all that it calls, for AVX2 too, and lets the loader choose. It is for
// plain loops that the compiler vectorises, and whose results cannot depend on how. The function
// must not throw: GCC lets no exception out of a clone.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define RECTO_CLONED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define RECTO_CLONED
#endif
