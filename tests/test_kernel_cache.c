/* The disk cache of compiled OpenCL programs. Each new engine starts without any in memory. */
#include "support/scratch.h"
#include "support/targets.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/markov-cache-XXXXXX";

static int remove_below(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void begin_with(const char *setting) {
    assert_int_equal(nftw(folder, remove_below, 8, FTW_DEPTH | FTW_PHYS), 0);
    assert_int_equal(setenv("MARKOV_KERNEL_CACHE", setting, 1), 0);
}

/** Returns `engine` if it takes a step rightly. It asserts nothing, so any thread may call it. */
static void *steps_rightly(void *engine) {
    const double rows[] = {.75, .25, .5, .5};
    double found[2] = {0};
    const markov_array transitions = markov_matrix(rows, MARKOV_FLOAT64, 2, 2);
    const markov_array start = markov_vector(rows, MARKOV_FLOAT64, 2);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, 2);
    markov_chain *chain = NULL;
    const bool ran = markov_chain_create(engine, &transitions, NULL, &chain) == MARKOV_OK &&
                     markov_step(chain, &start, 1, NULL, &result, NULL) == MARKOV_OK;
    markov_chain_destroy(chain);
    return ran && found[0] == .6875 && found[1] == .3125 ? engine : NULL;
}

static void step_afresh(const target *on) {
    assert_that(steps_rightly(scratch_engine(new_engine(on, 1))), "%s", markov_last_error());
}

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int open_sole_entry(void) {
    glob_t found = {0};
    assert_int_equal(glob("cache/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const int entry = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    assert_true(entry >= 0);
    return entry;
}

static struct stat status_of(int file) {
    struct stat status;
    assert_int_equal(fstat(file, &status), 0);
    return status;
}

/** Closes the entry. A program that is built anew replaces its file. */
static bool is_used(const target *on, int entry) {
    step_afresh(on);
    const bool remains = status_of(entry).st_nlink > 0;
    close(entry);
    return remains;
}

static void make_old_file(const char *path, off_t bytes, time_t used) {
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(ftruncate(file, bytes), 0);
    assert_int_equal(futimens(file, (struct timespec[]){{used, 0}, {used, 0}}), 0);
    close(file);
}

static void an_entry_is_used_only_if_it_is_whole(const target *on) {
    begin_with("cache");
    step_afresh(on);
    assert_true(is_used(on, open_sole_entry()));
    for (int third = 0; third < 3; ++third) {
        describe_case("a changed byte, %d halves along", third);
        const int entry = open_sole_entry();
        const off_t place = (status_of(entry).st_size - 1) * third / 2;
        unsigned char byte = 0;
        assert_int_equal(pread(entry, &byte, 1, place), 1);
        byte ^= 1U;
        assert_int_equal(pwrite(entry, &byte, 1, place), 1);
        assert_false(is_used(on, entry));
    }
    for (int is_emptied = 0; is_emptied < 2; ++is_emptied) {
        describe_case("%s", is_emptied ? "emptied" : "cut short");
        const int entry = open_sole_entry();
        assert_int_equal(ftruncate(entry, is_emptied ? 0 : status_of(entry).st_size - 1), 0);
        assert_false(is_used(on, entry));
    }
    describe_case("%s", "read-only");
    const int entry = open_sole_entry();
    assert_int_equal(fchmod(entry, 0400), 0);
    assert_int_equal(chmod("cache", 0500), 0);
    const bool was_used = is_used(on, entry);
    assert_int_equal(chmod("cache", 0700), 0);
    assert_true(was_used);
}

static void a_folder_that_cannot_be_made_is_harmless(const target *on) {
    begin_with("file/cache");
    make_old_file("file", 1, 1);
    step_afresh(on);
    assert_int_equal(count_files("*"), 1);
}

static void the_default_is_for_gpus_and_can_be_turned_off(const target *on) {
    begin_with("off");
    assert_int_equal(setenv("XDG_CACHE_HOME", folder, 1), 0);
    step_afresh(on);
    assert_int_equal(count_files("*/*.markov-program"), 0);
    assert_int_equal(unsetenv("MARKOV_KERNEL_CACHE"), 0);
    step_afresh(on);
    assert_int_equal(count_files("libmarkov/*"), on->compiles_slowly ? 0 : 1);
}

static void the_oldest_entries_go_and_other_files_stay(const target *on) {
    begin_with(".");
    make_old_file("notes", 200 << 20, 1000);
    make_old_file("1.markov-program", 70 << 20, 2000);
    make_old_file("2.markov-program", 70 << 20, 3000);
    step_afresh(on);
    assert_int_equal(count_files("1.markov-program"), 0);
    assert_int_equal(count_files("*.markov-program"), 2);
    assert_int_equal(count_files("notes"), 1);
}

static void engines_may_fill_a_cache_at_once(const target *on) {
    begin_with("cache");
    markov_engine *engines[3];
    pthread_t threads[COUNT(engines)];
    for (int64_t i = 0; i < COUNT(engines); ++i) {
        engines[i] = scratch_engine(new_engine(on, 1));
    }
    for (int64_t i = 0; i < COUNT(engines); ++i) {
        assert_int_equal(pthread_create(&threads[i], NULL, steps_rightly, engines[i]), 0);
    }
    int faults = 0;
    for (int64_t i = 0; i < COUNT(engines); ++i) {
        void *result = NULL;
        faults += pthread_join(threads[i], &result) != 0 || result == NULL;
    }
    assert_int_equal(faults, 0);
    assert_true(is_used(on, open_sole_entry()));
}

int main(void) {
    const int where = OPENCL | FLOAT64_ONLY;
    const target_test tests[] = {
        TEST_ON(where, an_entry_is_used_only_if_it_is_whole),
        TEST_ON(where, a_folder_that_cannot_be_made_is_harmless),
        TEST_ON(where, the_default_is_for_gpus_and_can_be_turned_off),
        TEST_ON(where, the_oldest_entries_go_and_other_files_stay),
        TEST_ON(where, engines_may_fill_a_cache_at_once),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return EXIT_FAILURE;
    }
    const int status = RUN_TESTS(tests);
    begin_with("off");
    rmdir(folder);
    return status;
}
