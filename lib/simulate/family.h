/* Generated families of 3D shapes. The mirror axis is x, the front faces -y and z is up. */
#ifndef VT_SIMULATE_FAMILY_H
#define VT_SIMULATE_FAMILY_H

#include "vantage/error.h"
#include "vantage/random.h"

/* Selects a shape from a family. */
typedef struct {
    size_t point_count;
    size_t subtype;
    double deformation; /* 1 is the family's natural variation, 0 is none */
    double time;        /* seconds, for a family that moves */
} vt_shape_parameters;

typedef enum {
    VT_NAMED_BY_SKELETON, /* the skeleton with the family's name */
    VT_NAMED_BY_NUMBER,   /* any number of points: p01, p02, ... */
    VT_NAMED_IN_PAIRS,    /* any number: left_1, right_1, ..., and "middle" if it is odd */
} vt_family_naming;

typedef struct {
    const char *name;
    vt_family_naming naming;
    const char *const *subtypes; /* subtype_count */
    size_t subtype_count;
    /* Writes points x 3. The same state of `random` gives the same individual. */
    void (*generate)(const vt_shape_parameters *parameters, vt_random *random, double *shape);
} vt_family;

extern const vt_family vt_family_car, vt_family_chair, vt_family_aeroplane;
extern const vt_family vt_family_walker, vt_family_surface, vt_family_shell;

/* Returns nullptr for an unknown `name`, with the valid names in `error`. */
[[nodiscard]] const vt_family *vt_family_find(const char *name, vt_error *error);

/* Returns the point names as one block for free(). A family with a skeleton sets `*point_count`. */
const char **vt_family_create_point_names(const vt_family *family, size_t *point_count);

#endif
