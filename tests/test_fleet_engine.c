/* The ranks on a machine share its cores. */
#include "support/fleet.h"

#include <dirent.h>

static int64_t running_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int64_t count = 0;
    for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks)) {
        count += entry->d_name[0] != '.' ? 1 : 0;
    }
    closedir(tasks);
    return count;
}

/* An engine exchanges nothing. */
static int32_t no_sum(void *user_data, double *values, int64_t count) {
    (void)user_data;
    memset(values, 0, count * sizeof *values);
    return 1;
}

static int32_t no_broadcast(void *user_data, int32_t root, void *data, int64_t bytes) {
    (void)user_data, (void)root, (void)data, (void)bytes;
    return 1;
}

static int32_t no_gather(void *user_data, const void *own, int64_t bytes, void *all) {
    (void)user_data, (void)own, (void)bytes, (void)all;
    return 1;
}

static int32_t no_exchange(void *user_data, const void *sent, const int64_t *sent_bytes,
                           void *received, const int64_t *received_bytes) {
    (void)user_data, (void)sent, (void)sent_bytes, (void)received, (void)received_bytes;
    return 1;
}

/** The threads that the last of so many ranks on a machine starts for a large fit. */
static int64_t threads_started(int32_t node_ranks, int32_t threads) {
    const markov_transport transport = {
        sizeof transport, NULL,      node_ranks - 1, node_ranks, node_ranks - 1, node_ranks, no_sum,
        no_broadcast,     no_gather, no_exchange,    NULL};
    markov_executor *executor = NULL;
    assert_ok(markov_executor_create(&transport, &executor));
    const markov_engine_options options = {
        .struct_size = sizeof options, .device = "cpu", .threads = threads, .executor = executor};
    const int64_t before = running_threads();
    markov_engine *engine = NULL;
    assert_ok(markov_engine_create(&options, &engine));
    markov_executor_destroy(executor);
    const sequences all = draw_sequences("r", 400, 1000);
    assert_ok(fit_share(scratch_engine(engine), all_observations(&all), 2,
                        FIT_OPTIONS(.starts = 1, .max_rounds = 1))
                  .status);
    return running_threads() - before;
}

static void a_crowded_machine_leaves_each_rank_one_thread(const target *on) {
    (void)on;
    unsetenv("MARKOV_THREADS");
    assert_int_equal(threads_started(4096, 0), threads_started(1, 1));
    assert_true(threads_started(4096, 2) > threads_started(4096, 0));
    SIZED(markov_device_info, processor);
    assert_ok(markov_device_describe(0, &processor));
    assert_true(processor.compute_units == 1 || threads_started(1, 0) > threads_started(1, 1));
}

int main(void) {
    const target_test tests[] = {TEST_ON(ONCE, a_crowded_machine_leaves_each_rank_one_thread)};
    return RUN_TESTS(tests);
}
