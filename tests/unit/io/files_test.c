#include <criterion/criterion.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/fixtures.h"
#include "io/output.h"

TestSuite(files, .init = enter_temporary_directory, .fini = remove_temporary_directory);

static const char zeros[200000];

static size_t count_files(void) {
    glob_t found;
    cr_assert(glob("*", GLOB_PERIOD, nullptr, &found) == 0);
    const size_t count = found.gl_pathc - 2; /* not . and .. */
    globfree(&found);
    return count;
}

Test(files, peeked_bytes_are_still_read) {
    save("a.gz", "abcdef");
    vt_error error;
    vt_input *input = vt_input_open("a.gz", &error);
    vt_text start;
    cr_assert(vt_input_peek(input, 4, &start, &error) && vt_text_equal_ignore_case(start, "abcd"));
    char all[8] = "";
    size_t count = 0;
    cr_expect(vt_input_read(input, all, sizeof all, &count, &error) && count == 6);
    cr_expect_str_eq(all, "abcdef");
    vt_input_close(input);
}

Test(files, gzip_is_checked_for_size_and_truncation) {
    vt_error error;
    vt_buffer bytes = {};
    cr_assert(vt_write_file("a.gz", zeros, sizeof zeros, &error));
    cr_expect(vt_read_file("a.gz", sizeof zeros, &bytes, &error) && bytes.size == sizeof zeros);
    cr_expect(!vt_read_file("a.gz", sizeof zeros - 1, &bytes, &error) &&
              strstr(error.message, "limit"));
    struct stat status;
    cr_assert(stat("a.gz", &status) == 0 && truncate("a.gz", status.st_size - 1) == 0);
    cr_expect(!vt_read_file("a.gz", sizeof zeros, &bytes, &error) &&
              strstr(error.message, "truncated"));
    cr_expect(!vt_read_file(".", 1, &bytes, &error) && strstr(error.message, "directory"));
    vt_buffer_free(&bytes);
}

Test(files, sigkill_preserves_the_existing_file) {
    save("out", "earlier");
    const pid_t child = fork();
    if (child == 0) {
        vt_error error;
        if (!vt_output_write(vt_output_open("out", &error), zeros, sizeof zeros, &error))
            _exit(1);
        raise(SIGKILL);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    cr_expect_str_eq(contents("out"), "earlier");
}

Test(files, a_failed_write_preserves_the_existing_file_and_leaves_no_temporary) {
    save("out", "earlier");
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    cr_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof zeros / 2, limit.rlim_max}) == 0);
    vt_error error;
    const bool written = vt_write_file("out", zeros, sizeof zeros, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_expect(!written && strstr(error.message, "out: cannot write"));
    cr_expect_str_eq(contents("out"), "earlier");
    cr_expect(count_files() == 1);
}

Test(files, links_and_modes_are_kept) {
    cr_assert(mkdir("directory", 0700) == 0 && symlink("real", "directory/link") == 0);
    save("directory/link", "first");
    cr_assert(chmod("directory/real", 0640) == 0);
    save("directory/link", "second");
    struct stat status;
    cr_expect(lstat("directory/link", &status) == 0 && S_ISLNK(status.st_mode));
    cr_expect(stat("directory/real", &status) == 0 && (status.st_mode & 0777) == 0640);
    cr_expect_str_eq(contents("directory/real"), "second");
}

Test(files, a_fifo_is_written_in_place) {
    cr_assert(mkfifo("fifo", 0600) == 0);
    const int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    save("fifo", "text");
    char actual[8] = "";
    cr_expect(read(reader, actual, sizeof actual) == 4 && strcmp(actual, "text") == 0);
    close(reader);
}

Test(files, written_bytes_can_be_patched) {
    vt_error error;
    vt_output *output = vt_output_open("out", &error);
    cr_assert(vt_output_can_patch(output) && vt_output_write(output, "a??d", 4, &error) &&
              vt_output_patch(output, 1, "bc", 2, &error) &&
              vt_output_write(output, "e", 1, &error));
    cr_expect(access("out", F_OK) != 0);
    cr_assert(vt_output_close(output, true, &error));
    cr_expect_str_eq(contents("out"), "abcde");
}
