/* Macros that keep the public headers valid in C11, C23 and C++. */
#ifndef VT_VANTAGE_API_H
#define VT_VANTAGE_API_H

#ifdef __cplusplus
#define VT_BEGIN_DECLS extern "C" {
#define VT_END_DECLS }
#else
#define VT_BEGIN_DECLS
#define VT_END_DECLS
#endif

/* Marks a function whose result reports failure. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define VT_NODISCARD [[nodiscard]]
#else
#define VT_NODISCARD
#endif

#endif
