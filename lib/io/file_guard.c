#include "io/file_guard.h"

#include <pthread.h>

#include "vantage/index.h"

/* Maps a file to the name under which it was first added. */
typedef struct {
    vt_index files, names;
    vt_buffer name_ids; /* uint32_t by file */
} file_set;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static file_set inputs, outputs;
static bool is_enabled;

void vt_file_guard_enable(void) {
    is_enabled = true;
}

/* Fails if the file is in the set opposite to `set`. Otherwise adds it to `set` if `records`. */
static bool check_file(file_set *set, const struct stat *status, const char *name, bool records,
                       vt_error *error) {
    if (!is_enabled || !S_ISREG(status->st_mode))
        return true;
    const uint64_t identity[] = {status->st_dev, status->st_ino};
    const vt_text key = {(const char *)identity, sizeof identity};
    const bool is_input = set == &inputs;
    const file_set *opposite = is_input ? &outputs : &inputs;

    pthread_mutex_lock(&lock);
    const uint32_t conflict = vt_index_find(&opposite->files, key);
    if (conflict != VT_INDEX_ABSENT) {
        const uint32_t name_id = ((const uint32_t *)opposite->name_ids.data)[conflict];
        const char *other_name = vt_index_get_key(&opposite->names, name_id).data;
        vt_error_set(error, true, nullptr, 0,
                     "%s would overwrite the input %s; write to another file",
                     is_input ? other_name : name, is_input ? name : other_name);
    } else if (records && vt_index_find(&set->files, key) == VT_INDEX_ABSENT) {
        vt_index_add(&set->files, key);
        const uint32_t name_id = vt_index_add(&set->names, vt_text_of(name));
        vt_buffer_add(&set->name_ids, &name_id, sizeof name_id);
    }
    pthread_mutex_unlock(&lock);
    return conflict == VT_INDEX_ABSENT;
}

bool vt_file_guard_add_output(const struct stat *status, const char *writer, vt_error *error) {
    return check_file(&outputs, status, writer, true, error);
}

bool vt_file_guard_add_input(const struct stat *status, const char *name, vt_error *error) {
    return check_file(&inputs, status, name, true, error);
}

bool vt_file_guard_check_input(const struct stat *status, const char *name, vt_error *error) {
    return check_file(&inputs, status, name, false, error);
}
