#include "tools/evaluate/normals.h"

#include "core/cleanup.h"
#include "formats/poses/axes.h"
#include "io/image/stack.h"
#include "io/table/array_table.h"
#include "tools/evaluate/records.h"
#include "vantage/rotation_error.h"

#include <math.h>

#define NORMAL_COLUMNS "nx,ny,nz"

typedef struct {
    const vt_normal_job *job;
    bool is_truth;
    int columns[3];
} normal_columns;

static const vt_metric METRICS[] = {
    {"mean", VT_MEAN, "error", 2, .worst = VT_WORST_ANGLE, .quantity = "normal error (degrees)"},
    {"median", VT_MEDIAN, "error", .decimals = 2},
    {"rmse", VT_RMSE, "error", .decimals = 2},
    {"max", VT_MAXIMUM, "error", .decimals = 2},
    {"accT", VT_ACCURACY, "error", .decimals = 1},
    {},
};

void vt_check_normal_axes(const vt_normal_job *job, size_t method,
                          const vt_axis_correlation *correlation) {
    vt_mat3 change;
    if (!vt_axis_correlation_suggest_axes(correlation, &change))
        return;
    char text[VT_AXES_TEXT_SIZE];
    vt_axes_format(vt_mat3_multiply(change, job->axes), text);
    vt_print_warning(
        "%s: the axes look flipped or exchanged; the normals agree far better with --axes %s",
        job->evaluation.runs.items[method].name, text);
}

static vt_decoding get_decoding(const vt_normal_job *job, bool is_truth) {
    return is_truth && job->truth_decoding_given ? job->truth_decoding : job->decoding;
}

vt_vector_map vt_create_normal_map(const vt_normal_job *job, vt_raster raster, bool is_truth) {
    return vt_vector_map_create(raster, get_decoding(job, is_truth),
                                is_truth ? job->truth_axes : job->axes);
}

bool vt_check_normal_decoding(const vt_normal_job *job, const vt_raster *raster, bool is_truth,
                              const char *file, vt_error *error) {
    const vt_decoding detected = get_decoding(job, is_truth) < VT_DECODE_FLOAT_1
                                     ? vt_raster_detect_decoding(raster)
                                     : VT_DECODE_STANDARD;
    const char *max_value = detected == VT_DECODE_FLOAT_1 ? "1" : "255";
    return detected == VT_DECODE_STANDARD ||
           vt_fail_at(
               error, file, 0,
               "the values are colours from 0 to %s, not vectors; give --%sdecode float-%s%s",
               max_value, is_truth ? "truth-" : "", max_value,
               is_truth ? "" : ", and --truth-decode standard if the ground truth has vectors");
}

/* Colour encoding is detected on the first batch. A zero vector counts as missing. */
static bool parse_normals(void *context, const vt_row *rows, size_t count, double *values,
                          vt_error *error) {
    const normal_columns *self = context;
    for (size_t i = 0; i < count; i++)
        if (!vt_row_numbers(&rows[i], self->columns, 3, values + 3 * i, error))
            return false;
    const vt_raster raster = {count, 1, 3, VT_SAMPLES_DOUBLE, values, 3, 1, 0};
    if (rows->line == rows->origin->table->first.line &&
        !vt_check_normal_decoding(self->job, &raster, self->is_truth, rows->origin->file, error))
        return false;
    const vt_vector_map map = vt_create_normal_map(self->job, raster, self->is_truth);
    const bool is_normalised = self->is_truth && map.offset[0] != 0;
    for (double *normal = values; normal < values + 3 * count; normal += 3) {
        const double stored[3] = {normal[0], normal[1], normal[2]};
        for (size_t k = 0; k < 3; k++)
            normal[k] = map.scale[k] * stored[map.source[k]] + map.offset[k];
        const double size = fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]);
        const bool is_valid =
            self->is_truth ? vt_is_valid_normal(normal[0], normal[1], normal[2], is_normalised)
                           : size > 0;
        normal[0] = is_valid ? normal[0] : NAN;
    }
    return true;
}

static int rank_vector_list(const vt_array_member *member) {
    return member->layout.rank == 2 && member->layout.shape[1] == 3;
}

/* A vt_table_adapter for arrays of shape (N, 3). */
static bool load_vector_list(void *context, vt_input **input, const char *path,
                             vt_column_store *store, vt_error *error) {
    const normal_columns *self = context;
    [[gnu::cleanup(vt_array_set_free)]] vt_array_set set = {};
    const vt_array_member *member = nullptr;
    if (!vt_array_set_open(&set, input, path, error) ||
        (set.count > 0 && !vt_array_table_select(&set, self->job->array, rank_vector_list,
                                                 "--array NAME", &member, error)))
        return false;
    if (set.count == 0)
        return true;
    if (!member || !rank_vector_list(member))
        return vt_array_table_fail_shape(&set, "(N, 3), as the ground truth is not an image",
                                         error);
    const double *values = vt_array_table_load(&set, member, 1, store, error);
    if (!values || !vt_array_table_add_vectors(&set, store, error))
        return false;
    vt_store_add_columns(store, NORMAL_COLUMNS, (vt_store_column){.numbers = values, .stride = 3});
    return true;
}

/* Reads the ground truth if `truth` is nullptr, and otherwise predictions of it. */
static bool read_table(const vt_normal_job *job, vt_source source,
                       vt_ground_truth_index *ground_truth, const vt_records *truth,
                       vt_records *records, vt_error *error) {
    normal_columns columns = {job, .is_truth = !truth};
    source.adapter = &(vt_table_adapter){load_vector_list, &columns};
    vt_table *table = vt_table_open(&source, error);
    const vt_record_format format = {3, parse_normals,      &columns, columns.columns,
                                     3, .default_key = "id"};
    const vt_record_source from = {&job->evaluation, table, &format};
    const bool ok = table && vt_table_require(table, NORMAL_COLUMNS, columns.columns, error) &&
                    (truth ? vt_records_join(from, ground_truth, truth, records, error)
                           : vt_records_read_truth(from, ground_truth, records, error));
    vt_table_close(table);
    return ok;
}

static vt_axis_correlation measure_rows(const vt_records *truth, const vt_records *predicted,
                                        size_t rows, double *angles) {
    const double *sources[2] = {(const double *)truth->values.data,
                                (const double *)predicted->values.data};
    vt_axis_correlation correlation = {};
    for (size_t first = 0; first < rows; first += VT_VECTOR_BLOCK) {
        const size_t count = vt_min_size(VT_VECTOR_BLOCK, rows - first);
        vt_vectors sides[2];
        for (size_t side = 0; side < 2; side++)
            for (size_t i = 0; i < count; i++)
                for (size_t k = 0; k < 3; k++)
                    sides[side].axis[k][i] = sources[side][3 * (first + i) + k];
        vt_compute_normal_errors(&sides[0], &sides[1], count, angles + first);
        vt_axis_correlation_add(&correlation, &sides[0], &sides[1], angles + first, count);
    }
    return correlation;
}

static bool evaluate_tables(const vt_normal_job *job, const vt_report *report, vt_input *input,
                            vt_error *error) {
    const vt_evaluation *evaluation = &job->evaluation;
    vt_ground_truth_index ground_truth = {};
    vt_records truth = {};
    vt_records predicted = {};
    vt_measurements measurements = {&ground_truth, .truth = &truth.passthrough,
                                    .predicted = &predicted.passthrough};
    vt_source source = vt_get_truth_source(evaluation);
    source.input = input;
    bool ok = read_table(job, source, &ground_truth, nullptr, &truth, error);
    for (size_t method = 0; ok && method < evaluation->method_count; method++) {
        vt_records_free(&predicted);
        predicted = (vt_records){};
        ok = read_table(job, vt_get_method_source(evaluation, method), &ground_truth, &truth,
                        &predicted, error);
        if (ok) {
            const vt_axis_correlation correlation =
                measure_rows(&truth, &predicted, ground_truth.count,
                             vt_measurements_add_method(&measurements, report, nullptr)->series[0]);
            vt_check_normal_axes(job, method, &correlation);
        }
    }
    ok = ok && vt_report_rows(evaluation, report, &measurements, error);
    vt_measurements_free(&measurements);
    vt_records_free(&predicted);
    vt_records_free(&truth);
    vt_ground_truth_free(&ground_truth);
    return ok;
}

bool vt_evaluate_normals(const vt_normal_job *job, vt_error *error) {
    vt_report report = {.plotted = "mean"};
    if (!vt_select_metrics(&report.metrics, METRICS, "mean,median,rmse,accT", &job->evaluation,
                           error))
        return false;
    if (vt_is_directory(job->evaluation.truth))
        return vt_evaluate_normal_maps(job, &report, nullptr, error);
    vt_input *input = vt_input_open(job->evaluation.truth, error);
    vt_text start;
    bool ok = input && vt_input_peek(input, VT_STACK_PEEK_BYTES, &start, error);
    if (ok && vt_stack_recognise(start))
        return vt_evaluate_normal_maps(job, &report, input, error);
    if (ok && (job->mask || job->error_maps))
        ok = vt_fail_usage(error, "--mask and --error-maps are for images, and %s is not one",
                           vt_input_get_name(input));
    if (ok)
        return evaluate_tables(job, &report, input, error);
    vt_input_close(input);
    return false;
}
