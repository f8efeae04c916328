/* All these formats reduce to one structure once punctuation is dropped: a key, followed by its
 * numbers. One tokeniser therefore serves them all, and every value that is used is validated. */
#include "formats/calibration/file.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "vantage/input.h"
#include "vantage/number.h"

#include <strings.h>

constexpr size_t MAX_FILE_BYTES = 256 << 20;
constexpr size_t MAX_NUMBER_COUNT = 16; /* OpenCV has up to 14 distortion coefficients */
constexpr size_t MATRIX_SIZE = 9;
constexpr size_t DISTORTION_COUNT = VT_INTRINSICS_VALUE_COUNT - VT_PINHOLE_VALUE_COUNT;
static constexpr char DELIMITERS[] = " \t\r\n,:=[]{}<>\"'!#";
static constexpr char MATRIX_KEYS[] =
    "camera_matrix,cameramatrix,intrinsic_matrix,intrinsics,matrix,mtx,k";

/* `sources` gives the parameter index of each value of a vt_intrinsics, or '-' for zero. Later
 * parameters must be zero. */
static const struct {
    const char *name, *sources;
    size_t parameter_count;
} COLMAP_MODELS[] = {{"SIMPLE_PINHOLE", "0012-----", 3}, {"PINHOLE", "0123-----", 4},
                     {"SIMPLE_RADIAL", "00123----", 4},  {"RADIAL", "001234---", 5},
                     {"OPENCV", "01234567-", 8},         {"FULL_OPENCV", "012345678", 12}};

typedef struct {
    const char *path;
    const char *cursor; /* in NUL-terminated text */
    size_t line;
    vt_text token;   /* the current one; its data is nullptr at the end */
    bool is_section; /* the token is a TOML table's name */
} tokeniser;

typedef struct {
    double values[MAX_NUMBER_COUNT];
    size_t count; /* may exceed MAX_NUMBER_COUNT */
} number_list;

static void skip_to(tokeniser *self, const char *terminator) {
    const char *end = strstr(self->cursor, terminator);
    end = end ? end : strchr(self->cursor, '\0');
    self->line += vt_text_count_byte((vt_text){self->cursor, (size_t)(end - self->cursor)}, '\n');
    self->cursor = end;
}

/* Advances to the next word or quoted string, past comments and XML end tags. */
static void read_raw_token(tokeniser *self) {
    self->is_section = false;
    for (bool is_line_start = self->token.size == 0; *self->cursor;) {
        const char *start = self->cursor;
        if (*start == '#' || strncmp(start, "//", 2) == 0) {
            skip_to(self, "\n");
        } else if (strncmp(start, "<!--", 4) == 0) {
            skip_to(self, "-->");
        } else if (strncmp(start, "</", 2) == 0) {
            skip_to(self, ">");
        } else if (*start == '"' || *start == '\'') {
            self->token = (vt_text){start + 1, strcspn(start + 1, *start == '"' ? "\"\n" : "'\n")};
            self->cursor += 1 + self->token.size + (start[1 + self->token.size] == *start);
            return;
        } else if (!strchr(DELIMITERS, *start)) {
            self->token = (vt_text){start, strcspn(start, DELIMITERS)};
            self->cursor += self->token.size;
            self->is_section = self->is_section && *self->cursor == ']';
            return;
        } else {
            self->is_section = is_line_start && *start == '[';
            is_line_start = *start == '\n';
            self->line += is_line_start;
            self->cursor++;
        }
    }
    self->token = (vt_text){};
}

static bool is_token_in(vt_text token, const char *list) {
    for (vt_text item; vt_list_pop_item(&list, ',', &item);)
        if (token.data && item.size == token.size &&
            strncasecmp(item.data, token.data, item.size) == 0)
            return true;
    return false;
}

/* Also skips the header of an OpenCV matrix, so that its key is followed by its elements. */
static void read_token(tokeniser *self) {
    for (read_raw_token(self);; read_raw_token(self))
        if (is_token_in(self->token, "rows,cols,dt,type_id"))
            read_raw_token(self);
        else if (!is_token_in(self->token, "data,opencv-matrix,-"))
            return;
}

/* Consumes at most `max_count` numbers. */
static number_list read_numbers(tokeniser *self, size_t max_count) {
    number_list list = {};
    for (double value = 0; list.count < max_count && self->token.data &&
                           vt_parse_number(self->token, &value) == VT_NUMBER_FINITE;
         read_token(self), list.count++)
        if (list.count < MAX_NUMBER_COUNT)
            list.values[list.count] = value;
    return list;
}

static bool check_higher_coefficients(const tokeniser *self, size_t line, const number_list *list,
                                      size_t first, vt_error *error) {
    for (size_t i = first; i < list->count; i++)
        if (i == MAX_NUMBER_COUNT || list->values[i] != 0)
            return vt_fail_at(error, self->path, line,
                              "distortion coefficients beyond k1, k2, p1, p2 and k3 are not "
                              "supported; undistort the keypoints, and give fx,fy,cx,cy");
    return true;
}

static bool add_camera(vt_calibration *calibration, const tokeniser *self, size_t line,
                       vt_text name, const vt_intrinsics *intrinsics, vt_error *error) {
    if (intrinsics->fx <= 0 || intrinsics->fy <= 0)
        return vt_fail_at(error, self->path, line,
                          "fx and fy are %g and %g; expected positive numbers", intrinsics->fx,
                          intrinsics->fy);
    return vt_calibration_add_camera(calibration, name, intrinsics) ||
           vt_fail_at(error, self->path, line, "two cameras are named '%.*s'", (int)name.size,
                      name.data);
}

/* Reads a line of cameras.txt: CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]. */
static bool read_colmap_camera(vt_calibration *calibration, tokeniser *self, vt_error *error) {
    const vt_text name = self->token;
    const size_t line = self->line;
    read_token(self);
    size_t model = 0;
    while (!is_token_in(self->token, COLMAP_MODELS[model].name))
        if (++model == VT_COUNT(COLMAP_MODELS))
            return vt_fail_at(
                error, self->path, line,
                "the COLMAP camera model '%.*s' is not supported; expected "
                "SIMPLE_PINHOLE, PINHOLE, SIMPLE_RADIAL, RADIAL, OPENCV or FULL_OPENCV",
                (int)self->token.size, self->token.data ? self->token.data : "");
    const size_t expected_count = COLMAP_MODELS[model].parameter_count;
    read_token(self);
    read_numbers(self, 2);
    number_list parameters = {};
    while (self->line == line && parameters.count < MAX_NUMBER_COUNT) {
        const number_list next = read_numbers(self, 1);
        if (next.count == 0)
            break;
        parameters.values[parameters.count++] = next.values[0];
    }
    if (parameters.count != expected_count)
        return vt_fail_at(error, self->path, line, "%s has %zu parameters; expected %zu",
                          COLMAP_MODELS[model].name, parameters.count, expected_count);
    vt_intrinsics intrinsics = {};
    for (size_t i = 0; i < VT_INTRINSICS_VALUE_COUNT; i++)
        if (COLMAP_MODELS[model].sources[i] != '-')
            intrinsics.values[i] = parameters.values[COLMAP_MODELS[model].sources[i] - '0'];
    return check_higher_coefficients(self, line, &parameters, VT_INTRINSICS_VALUE_COUNT, error) &&
           add_camera(calibration, self, line, name, &intrinsics, error);
}

/* The entries of an OpenCV file, or of one table of an Anipose file. */
typedef struct {
    vt_text name;
    number_list matrix, distortion;
    size_t line; /* of the matrix */
} camera_entries;

static bool add_matrix_camera(vt_calibration *calibration, const tokeniser *self,
                              const camera_entries *camera, vt_error *error) {
    const double *k = camera->matrix.values;
    if (camera->matrix.count == 0)
        return true;
    if (camera->matrix.count != MATRIX_SIZE || k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 ||
        k[8] != 1)
        return vt_fail_at(error, self->path, camera->line,
                          "invalid camera matrix; expected fx 0 cx, 0 fy cy, 0 0 1");
    if (camera->distortion.count == 0)
        return vt_fail_at(error, self->path, camera->line,
                          "the camera matrix has no distortion coefficients; expected at least 4 "
                          "under a key such as distortion_coefficients");
    vt_intrinsics intrinsics = {.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5]};
    for (size_t i = 0; i < DISTORTION_COUNT; i++)
        intrinsics.values[VT_PINHOLE_VALUE_COUNT + i] = camera->distortion.values[i];
    return check_higher_coefficients(self, camera->line, &camera->distortion, DISTORTION_COUNT,
                                     error) &&
           add_camera(calibration, self, camera->line, camera->name, &intrinsics, error);
}

/* Consumes a key and its numbers. */
static bool read_entry(tokeniser *self, camera_entries *camera, vt_error *error) {
    const vt_text key = self->token;
    const size_t line = self->line;
    read_token(self);
    if (is_token_in(key, "name,camera_name") && self->token.data) {
        camera->name = self->token;
        read_token(self);
        return true;
    }
    if (is_token_in(key, "fisheye,fisheye_model,distortion_model") &&
        is_token_in(self->token, "true,1,fisheye,equidistant"))
        return vt_fail_at(error, self->path, line,
                          "the fisheye model is not supported; undistort the keypoints, and give "
                          "fx,fy,cx,cy");
    const number_list numbers = read_numbers(self, SIZE_MAX);
    const bool is_matrix = is_token_in(key, MATRIX_KEYS);
    const bool is_distortion =
        is_token_in(key, "d") || (key.size >= 4 && strncasecmp(key.data, "dist", 4) == 0);
    if (numbers.count < 4 || !(is_matrix || is_distortion))
        return true;
    number_list *destination = is_matrix ? &camera->matrix : &camera->distortion;
    if (destination->count > 0)
        return vt_fail_at(
            error, self->path, line,
            "'%.*s' belongs to a second camera; expected one camera in an OpenCV file",
            (int)key.size, key.data);
    *destination = numbers;
    camera->line = is_matrix ? line : camera->line;
    return true;
}

static bool read_matrix_cameras(vt_calibration *calibration, tokeniser *self, vt_error *error) {
    camera_entries camera = {.name = vt_text_of("")};
    while (self->token.data) {
        if (self->is_section) {
            if (!add_matrix_camera(calibration, self, &camera, error))
                return false;
            camera = (camera_entries){.name = self->token};
        }
        if (!read_entry(self, &camera, error))
            return false;
    }
    return add_matrix_camera(calibration, self, &camera, error);
}

bool vt_calibration_read_file(vt_calibration *calibration, const char *path, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer text = {};
    if (!vt_read_file(path, MAX_FILE_BYTES, &text, error))
        return false;
    vt_buffer_string(&text);
    tokeniser self = {
        .path = path, .cursor = vt_text_strip_bom(vt_buffer_text(&text)).data, .line = 1};
    read_token(&self);
    int64_t camera_id = 0;
    const bool is_colmap = self.token.data && vt_parse_integer(self.token, &camera_id);
    bool ok = is_colmap || read_matrix_cameras(calibration, &self, error);
    while (ok && self.token.data)
        ok = read_colmap_camera(calibration, &self, error);
    return ok && (calibration->names.count > 0 ||
                  vt_fail_at(error, path, 0,
                             "no camera found; expected OpenCV's camera_matrix and "
                             "distortion_coefficients, Anipose's calibration.toml or COLMAP's "
                             "cameras.txt"));
}
