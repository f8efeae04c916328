/* Any bytes as a pickled attribute: rejected, or a value whose items match its count. */
#include <assert.h>
#include <stdint.h>

#include "core/cleanup.h"
#include "io/hdf5/pickle.h"

#include "entry_point.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_pickle_value *value =
        vt_pickle_parse(vt_pool_copy_text(&pool, (const char *)data, size), &pool);
    size_t count = 0;
    for (const vt_pickle_item *item = value ? value->first : nullptr; item; item = item->next)
        count += item->value != nullptr;
    assert(!value || count == value->count);
    return 0;
}
