/* The internal storage of a vt_keypoints. Private to lib/formats. */
#ifndef VT_FORMATS_KEYPOINTS_STORAGE_H
#define VT_FORMATS_KEYPOINTS_STORAGE_H

#include "vantage/index.h"
#include "vantage/keypoints.h"
#include "vantage/memory.h"

struct vt_keypoints_storage {
    size_t capacity;  /* allocated rows */
    vt_pool pool;     /* names and texts, packed into blocks */
    char *free_space; /* the unused end of the newest block */
    size_t free_bytes;
    const char *file; /* the copy that the latest rows share */
};

/* Each returns a copy that the table owns. */
const char *vt_keypoints_store_text(vt_keypoints *table, const char *text);
const char *vt_keypoints_store_file_name(vt_keypoints *table, const char *file);

/* Appends `count` uninitialised rows, and returns the index of the first. */
size_t vt_keypoints_grow(vt_keypoints *table, size_t count);

/* Gives the table `count` number columns, none found and all NaN. */
void vt_keypoints_add_numbers(vt_keypoints *table, size_t count);

/* Point names in order of first appearance, matched as vt_names_equal does. Starts as {}. */
typedef struct {
    vt_index index;
    vt_buffer strings; /* each name in its first spelling, NUL-terminated */
} vt_point_name_set;

/* Returns the index of `name`, which is added if it is new. */
uint32_t vt_point_name_set_add(vt_point_name_set *set, vt_text name);
void vt_point_name_set_free(vt_point_name_set *set);

/* vt_keypoints_init, with the point names as consecutive NUL-terminated strings. */
void vt_keypoints_init_packed(vt_keypoints *table, vt_buffer *names, size_t dimensions);

#endif
