#include "io/table/array_table.h"

#include "core/cleanup.h"

static constexpr size_t MAX_LISTED_ARRAYS = 8;
static const char ID_NAMES[] = "id,ids,name,names,image_name,image_names,filename,filenames,"
                               "image_id,image_ids,image_path,image_paths";

static const char *describe_arrays(const vt_array_set *set, vt_buffer *text) {
    for (size_t i = 0; i < vt_min_size(set->count, MAX_LISTED_ARRAYS); i++) {
        const vt_array_member *member = &set->members[i];
        vt_buffer_printf(text, "%s%.40s%s", i ? ", " : "", member->name, *member->name ? " " : "");
        if (member->layout.kind == VT_ARRAY_UNKNOWN)
            vt_buffer_add_string(text, "(not an array of numbers or strings)");
        else
            vt_array_shape_format(&member->layout, text);
    }
    vt_buffer_add_string(text, set->count > MAX_LISTED_ARRAYS ? ", ..." : "");
    return vt_buffer_string(text);
}

bool vt_array_table_fail_shape(const vt_array_set *set, const char *expected, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer text = {};
    return vt_fail_at(error, set->file_name, 0, "found %s; expected an array of shape %s",
                      describe_arrays(set, &text), expected);
}

bool vt_array_table_select(const vt_array_set *set, const char *name, vt_array_ranker *rank,
                           const char *option, const vt_array_member **selected, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer text = {};
    name = *set->members->name ? name : nullptr;
    *selected = nullptr;
    int best_rank = 0;
    size_t best_count = 0;
    for (const vt_array_member *member = set->members; member < set->members + set->count;
         member++) {
        const int member_rank = name ? strcmp(member->name, name) == 0 : rank(member);
        best_count = member_rank > best_rank ? 1 : best_count + (member_rank == best_rank);
        if (member_rank > best_rank) {
            best_rank = member_rank;
            *selected = member;
        }
    }
    if (name && !*selected)
        return vt_fail_at(error, set->file_name, 0, "no array '%s' among %s", name,
                          describe_arrays(set, &text));
    return !*selected || best_count == 1 ||
           vt_fail_at(error, set->file_name, 0, "several arrays could be read, among %s; give %s",
                      describe_arrays(set, &text), option);
}

const double *vt_array_table_load(vt_array_set *set, const vt_array_member *member,
                                  size_t item_rank, vt_column_store *store, vt_error *error) {
    size_t row_count = 1;
    for (size_t axis = 0; axis + item_rank < member->layout.rank; axis++)
        row_count *= member->layout.shape[axis];
    if (member->layout.count == 0) {
        vt_error_set(error, false, set->file_name, 0, "no rows: the array is empty");
        return nullptr;
    }
    if (store->row_count > 0 && row_count != store->row_count) {
        vt_error_set(error, false, set->file_name, 0, "array '%s' has %zu rows, expected %zu",
                     member->name, row_count, store->row_count);
        return nullptr;
    }
    store->row_count = row_count;
    return vt_store_adopt_block(store, vt_array_set_load_numbers(set, member, error));
}

bool vt_array_table_add_vectors(vt_array_set *set, vt_column_store *store, vt_error *error) {
    const vt_array_member *ids = vt_array_set_find(set, ID_NAMES);
    const bool has_main_array = store->row_count > 0;
    for (const vt_array_member *member = set->members; member < set->members + set->count;
         member++) {
        const vt_array_layout *layout = &member->layout;
        const bool is_vector =
            layout->kind != VT_ARRAY_UNKNOWN && layout->rank == 1 && layout->count > 0;
        if (is_vector && store->row_count == 0)
            store->row_count = layout->count;
        if (is_vector && layout->count == store->row_count) {
            VT_AUTO_BUFFER vt_buffer strings = {};
            if (!vt_array_set_load_strings(set, member, &strings, error))
                return false;
            const vt_text *texts = vt_store_adopt_strings(store, &strings);
            vt_store_add_column(store, (vt_store_column){member == ids ? "id" : member->name,
                                                         .texts = texts, .stride = 1});
        } else if ((member == ids && (layout->rank > 0 || layout->kind == VT_ARRAY_UNKNOWN)) ||
                   (is_vector && !has_main_array)) {
            /* Without its ids, the table would be joined by position. */
            return vt_fail_at(error, set->file_name, 0,
                              "array '%s' must be %zu numbers or strings, one for each row, and "
                              "not pickled objects",
                              member->name, store->row_count);
        }
    }
    return true;
}
