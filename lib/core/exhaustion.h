/* The response to a failed allocation, for memory that another library allocates. */
#ifndef VT_CORE_EXHAUSTION_H
#define VT_CORE_EXHAUSTION_H

/* Calls the handler of vt_on_memory_exhausted, and then abort. */
[[noreturn]] void vt_handle_memory_exhaustion(void);

#endif
