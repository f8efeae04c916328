/* Selection of the instruction set for a function, at load time.
 *
 * A VT_CLONED kernel is compiled once for each instruction set. The functions that it calls must be
 * VT_INLINE or cloned too. Open OpenMP regions outside the kernel. Clones share one vector width;
 * nrsfm/dispatch.h selects between the solvers' two widths. */
#ifndef VT_CORE_DISPATCH_H
#define VT_CORE_DISPATCH_H

#if defined(VT_IS_WIDE) || !defined(__x86_64__) || defined(__clang__) ||                           \
    defined(__SANITIZE_ADDRESS__)
#define VT_CLONED
#elifdef VT_HAS_WIDE_VARIANT /* with AVX-512, the eight-lane variant of this file runs instead */
#define VT_CLONED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VT_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

#define VT_INLINE static inline __attribute__((always_inline))

#endif
