/* Local variables that are released when their scope ends. */
#ifndef VT_CORE_CLEANUP_H
#define VT_CORE_CLEANUP_H

#include "vantage/memory.h"

#include "vantage/index.h"

#include <stdlib.h>
#include <string.h>

/* `variable` is the address of a pointer of any object type. */
static inline void vt_free_variable(const void *variable) {
    void *block;
    memcpy((void *)&block, variable, sizeof block);
    free(block);
}

/* VT_AUTO_POOL vt_pool pool = {}; */
#define VT_AUTO_POOL [[gnu::cleanup(vt_pool_release)]]
/* VT_AUTO_BUFFER vt_buffer text = {}; */
#define VT_AUTO_BUFFER [[gnu::cleanup(vt_buffer_free)]]
/* VT_AUTO_INDEX vt_index names = {}; */
#define VT_AUTO_INDEX [[gnu::cleanup(vt_index_free)]]
/* VT_AUTO_FREE char *path = vt_format_text(...); */
#define VT_AUTO_FREE [[gnu::cleanup(vt_free_variable)]]

#endif
