/* A full disk or a kill during a save leaves the old file whole, for each kind of file. */
#include "support/generate.h"
#include "support/targets.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum file_kind { MODEL, NETWORK, STREAM, CHECKPOINT, KINDS } file_kind;

/* A fit writes a short checkpoint as it begins, and longer ones later. */
enum { EARLY_LIMIT = 50, LATE_LIMIT = 300, ROOM = 1 << 14 };

static const char path[] = "saved";
static const char old_text[] = "the old file";
static bool is_sync_failing;

/* The library calls this one. Some file systems find out only here that they are full. */
__attribute__((visibility("default"))) int fsync(int descriptor) { /* NOLINT(readability-*) */
    if (!is_sync_failing) {
        return fdatasync(descriptor);
    }
    errno = ENOSPC;
    return -1;
}

static markov_status save(const target *on, file_kind kind, int32_t resume) {
    const problem given =
        random_problem((recipe){.family = POISSON, .states = 3, .seed = 1}, LENGTHS(50));
    const markov_observations seen = observations_of(&given);
    const markov_model *model = create_model(on->engine, &given.model);
    if (kind == MODEL) {
        return markov_model_save(model, path);
    }
    if (kind == NETWORK) {
        const markov_network_spec spec = {sizeof spec, .inputs = 2, .layers = "dense:3"};
        markov_network *network = NULL;
        assert_ok(markov_network_create(on->engine, &spec, &network));
        return markov_network_save(scratch_network(network), path);
    }
    if (kind == STREAM) {
        markov_stream *stream = NULL;
        assert_ok(markov_stream_create(model, NULL, &stream));
        return markov_stream_save(scratch_stream(stream), path);
    }
    const markov_fit_options options = {sizeof options, .start = model, .max_rounds = 2,
                                        .checkpoint = path, .resume = resume};
    markov_model *fitted = NULL;
    const markov_status status = markov_fit(on->engine, &seen, 0, &options, &fitted, NULL, NULL);
    markov_model_destroy(fitted);
    return status;
}

/* A write past `limit` bytes is cut short, and the next one raises SIGXFSZ and fails. */
static markov_status save_within(const target *on, file_kind kind, rlim_t limit,
                                 void (*handler)(int)) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, handler);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max}), 0);
    const markov_status status = save(on, kind, 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return status;
}

static void die(int unused) {
    (void)unused;
    (void)raise(SIGKILL);
}

static void kill_while_saving(const target *on, file_kind kind, rlim_t limit) {
    const pid_t child = fork();
    if (child == 0) {
        _exit((int)save_within(on, kind, limit, die));
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void put_old_file(void) {
    FILE *file = fopen(path, "w");
    assert_that(file != NULL, "cannot open the file");
    assert_true(fputs(old_text, file) >= 0 && fclose(file) == 0);
}

static const char *content(void) {
    char *text = SCRATCH(char, ROOM);
    FILE *file = fopen(path, "r");
    assert_that(file != NULL, "cannot open the file");
    assert_true(fread(text, 1, ROOM, file) < ROOM);
    (void)fclose(file);
    return text;
}

/* Returns the number of files that it held. */
static int clear_folder(void) {
    int files = 0;
    DIR *folder = opendir(".");
    assert_that(folder != NULL, "cannot open the folder");
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        files += unlink(entry->d_name) == 0;
    }
    closedir(folder);
    return files;
}

static void a_full_disk_leaves_the_old_file_and_no_other(const target *on) {
    for (file_kind kind = MODEL; kind < KINDS; ++kind) {
        put_old_file();
        assert_fails(save_within(on, kind, EARLY_LIMIT, SIG_IGN), MARKOV_ERROR_IO, path);
        is_sync_failing = true;
        const markov_status unsynchronised = save(on, kind, 0);
        is_sync_failing = false;
        assert_fails(unsynchronised, MARKOV_ERROR_IO, path, strerror(ENOSPC));
        assert_string_equal(content(), old_text);
        assert_int_equal(clear_folder(), 1);

        assert_fails(save_within(on, kind, EARLY_LIMIT, SIG_IGN), MARKOV_ERROR_IO, path);
        assert_int_equal(clear_folder(), 0);
    }
}

static void a_kill_leaves_the_old_file(const target *on) {
    for (file_kind kind = MODEL; kind < KINDS; ++kind) {
        put_old_file();
        kill_while_saving(on, kind, EARLY_LIMIT);
        assert_string_equal(content(), old_text);
        assert_ok(save(on, kind, 0));
        assert_non_null(strstr(content(), "libmarkov"));
        clear_folder();
    }
}

static void a_fit_resumes_after_a_later_checkpoint_is_cut_short(const target *on) {
    assert_fails(save_within(on, CHECKPOINT, LATE_LIMIT, SIG_IGN), MARKOV_ERROR_IO, path);
    const char *earlier = content();
    assert_ok(save(on, CHECKPOINT, 1));
    assert_int_equal(clear_folder(), 1);

    kill_while_saving(on, CHECKPOINT, LATE_LIMIT);
    assert_string_equal(content(), earlier);
    assert_ok(save(on, CHECKPOINT, 1));
    clear_folder();
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(REFERENCE | FLOAT64_ONLY, a_full_disk_leaves_the_old_file_and_no_other),
        TEST_ON(REFERENCE | FLOAT64_ONLY, a_kill_leaves_the_old_file),
        TEST_ON(REFERENCE | FLOAT64_ONLY, a_fit_resumes_after_a_later_checkpoint_is_cut_short),
    };
    char folder[] = "interrupted-saves-XXXXXX";
    if (mkdtemp(folder) == NULL || chdir(folder) != 0) {
        perror(folder);
        return EXIT_FAILURE;
    }
    const int status = RUN_TESTS(tests);
    return chdir("..") == 0 && rmdir(folder) == 0 ? status : EXIT_FAILURE;
}
