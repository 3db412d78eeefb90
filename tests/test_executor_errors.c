/* Bad transports, and bad input on one rank, which must fail on all and leave them in step. */
#include "support/buffer.h"
#include "support/ranks.h"
#include "support/targets.h"

static int32_t broken_sum(void *calls, double *values, int64_t count) {
    (void)calls, (void)values, (void)count;
    return 17;
}

static int32_t broken_broadcast(void *calls, int32_t root, void *data, int64_t bytes) {
    (void)root;
    return broken_sum(calls, data, bytes);
}

static int32_t broken_gather(void *calls, const void *own, int64_t bytes, void *all) {
    (void)own;
    return broken_sum(calls, all, bytes);
}

static int32_t broken_exchange(void *calls, const void *sent, const int64_t *sent_bytes,
                               void *received, const int64_t *received_bytes) {
    (void)sent, (void)sent_bytes;
    return broken_sum(calls, received, *received_bytes);
}

static void count_release(void *calls) {
    ++*(int *)calls;
}

static void a_transport_is_checked_and_released_once(const target *on) {
    (void)on;
    int releases = 0;
    const markov_transport good = {
        sizeof good,     &releases,    2, 3, 0, 0, broken_sum, broken_broadcast, broken_gather,
        broken_exchange, count_release};
    markov_transport bad[] = {good, good, good, good, good, good};
    bad[0].struct_size = 0;
    bad[1].ranks = 0;
    bad[2].rank = 3;
    bad[3].node_ranks = 4;
    bad[4].node_rank = 1;
    bad[5].gather = NULL;
    const char *const texts[] = {"struct_size is 0", ".ranks is 0",    ".rank is 3",
                                 "node_ranks is 4",  "node_rank is 1", "gather is NULL"};
    markov_executor *executor = NULL;
    for (int64_t i = 0; i < COUNT(bad); ++i) {
        assert_invalid(markov_executor_create(&bad[i], &executor), texts[i]);
    }
    assert_invalid(markov_executor_create(&good, NULL), "executor is NULL");
    assert_null(executor);

    assert_ok(markov_executor_create(&good, &executor));
    assert_fails(markov_executor_agree(executor, MARKOV_OK, NULL), MARKOV_ERROR_IO, "sum failed",
                 "rank 2", "17");
    SIZED(markov_executor_info, info);
    assert_ok(markov_executor_describe(executor, &info));
    assert_true(info.rank == 2 && info.ranks == 3 && info.node_rank == 0 && info.node_ranks == 1);
    assert_true(info.exchanges == 1 && info.bytes_sent == sizeof(double));
    assert_int_equal(releases, 0);
    markov_executor_destroy(executor);
    assert_int_equal(releases, 1);

    assert_invalid(markov_executor_sum(NULL, NULL, NULL), "executor is NULL");
    assert_invalid(markov_executor_describe(NULL, &info), "executor is NULL");
    assert_invalid(markov_items_describe(NULL, NULL), "items is NULL");
    markov_executor_destroy(NULL);
    markov_items_destroy(NULL);
}

RANKS_TEST(all_hear_of_the_lowest_failure) {
    assert_ok(markov_executor_agree(at->executor, MARKOV_OK, NULL));
    for (int32_t first = 0; first < at->ranks; ++first) {
        const int32_t others = at->rank < first ? MARKOV_OK : MARKOV_ERROR_IO;
        char expected[32] = "mine";
        if (at->ranks > 1) {
            (void)snprintf(expected, sizeof expected, "rank %d: mine", first);
        }
        assert_fails(at->rank == first
                         ? markov_executor_agree(at->executor, MARKOV_ERROR_FORMAT, "mine")
                         : markov_executor_agree(at->executor, others, NULL),
                     MARKOV_ERROR_FORMAT, expected);
    }
    assert_invalid(markov_executor_agree(at->executor, at->rank == 0 ? -5 : 0, ""), "status is -5");
}

typedef enum call { SUM, CUMULATIVE_SUM, BROADCAST, GATHER, REDISTRIBUTE } call;

typedef struct arguments {
    call which;
    int32_t root;
    double numbers[4];
    double sizes[2];
    double counts[2];
    markov_array values;
    markov_array lengths;
    markov_array copies;
    markov_array result;
    bool no_output;
} arguments;

/** Arguments that are good until the test spoils them. */
static arguments *good(call which) {
    arguments *made = SCRATCH(arguments, 1);
    *made = (arguments){.which = which, .numbers = {1, 2, 3, 4}, .sizes = {1, 3}, .counts = {2, 1}};
    made->values = markov_vector(made->numbers, MARKOV_FLOAT64, 4);
    made->lengths = markov_vector(made->sizes, MARKOV_FLOAT64, 2);
    made->copies = markov_vector(made->counts, MARKOV_FLOAT64, 2);
    made->result = markov_vector(NULL, MARKOV_FLOAT64, which == SUM ? 1 : 4);
    return made;
}

static markov_status attempt(const rank_place *at, const arguments *given,
                             const markov_array *result, markov_items **items) {
    switch (given->which) {
    case SUM:
        return markov_executor_sum(at->executor, &given->values, result);
    case CUMULATIVE_SUM:
        return markov_executor_cumulative_sum(at->executor, &given->values, result);
    case BROADCAST:
        return markov_executor_broadcast(at->executor, given->root, result);
    case GATHER:
        return markov_executor_gather(at->executor, given->root, &given->values, &given->lengths,
                                      items);
    default:
        return markov_executor_redistribute(at->executor, &given->values, &given->lengths,
                                            &given->copies, items);
    }
}

/** The last rank gives the `spoiled` arguments, and the others good ones for the call `which`. */
static void assert_all_refuse(const rank_place *at, call which, const arguments *spoiled,
                              const char *text) {
    const arguments *given = at->rank == at->ranks - 1 ? spoiled : good(which);
    const buffer output = new_buffer(MARKOV_FLOAT64, C_ORDER, 4, AS_VECTOR);
    markov_array result = given->result;
    result.data = output.array.data;
    markov_items *items = NULL;
    assert_invalid(given->no_output ? attempt(at, given, NULL, NULL)
                                    : attempt(at, given, &result, &items),
                   text);
    assert_untouched(&output);
    assert_null(items);
}

#define REFUSES(which, change, text)                                                               \
    do {                                                                                           \
        arguments *bad = good(which);                                                              \
        change;                                                                                    \
        assert_all_refuse(at, which, bad, text);                                                   \
    } while (0)

RANKS_TEST(bad_input_on_one_rank_fails_on_all) {
    for (call which = SUM; which <= REDISTRIBUTE; ++which) {
        REFUSES(which, bad->no_output = true, " is NULL");
    }
    for (call which = SUM; which <= CUMULATIVE_SUM; ++which) {
        REFUSES(which, bad->numbers[2] = NAN, "values[2] is NaN");
        REFUSES(which, bad->values.data = NULL, "values.data is NULL");
        REFUSES(which, bad->values.rank = 3, "a vector or a matrix");
        REFUSES(which, bad->result.shape[0] = 3, "result has shape 3");
        REFUSES(which, bad->result.type = MARKOV_INT64, "result.type");
        REFUSES(which, (bad->numbers[0] = INFINITY, bad->numbers[3] = -INFINITY), "infinities");
    }
    REFUSES(BROADCAST, bad->root = -1, "root is -1");
    REFUSES(BROADCAST, bad->root = at->ranks, "root is");
    REFUSES(GATHER, bad->root = -2, "root is -2");
    REFUSES(GATHER, bad->root = at->ranks, "root is");
    REFUSES(GATHER, bad->sizes[0] = -1, "lengths[0] is -1");
    REFUSES(GATHER, bad->sizes[1] = 2, "lengths add up to 3");
    REFUSES(GATHER, bad->sizes[1] = 9e18, "lengths add up to more");
    REFUSES(GATHER, bad->values = markov_matrix(bad->numbers, MARKOV_FLOAT64, 2, 2), "a vector");
    REFUSES(REDISTRIBUTE, bad->counts[1] = -3, "copies[1] is -3");
    REFUSES(REDISTRIBUTE, bad->counts[1] = 0.5, "copies[1] is 0.5");
    REFUSES(REDISTRIBUTE, bad->counts[0] = NAN, "copies[0] is NaN");
    REFUSES(REDISTRIBUTE, bad->counts[0] = 1e19, "copies[0] is 1e+19");
    REFUSES(REDISTRIBUTE, bad->copies.shape[0] = 1, "there are 2 items");
    assert_ok(markov_executor_agree(at->executor, MARKOV_OK, NULL));
}

RANKS_TEST(ranks_that_disagree_all_fail) {
    if (at->ranks == 1) {
        return;
    }
    REFUSES(
        SUM,
        (bad->values = markov_matrix(bad->numbers, MARKOV_FLOAT64, 2, 2), bad->result.shape[0] = 2),
        "of 2 columns, but rank 0 asks for the sum of 1 column");
    REFUSES(CUMULATIVE_SUM, bad->which = GATHER, "a gather");
    REFUSES(BROADCAST, bad->root = 1, "from root 1");
    REFUSES(BROADCAST, bad->result.type = MARKOV_INT64, "of int64");
    REFUSES(BROADCAST, bad->result.shape[0] = 2, "with shape 2");
    REFUSES(GATHER, bad->root = -1, "to root -1");
    REFUSES(GATHER, bad->values.type = MARKOV_INT32, "of int32");
    REFUSES(REDISTRIBUTE, bad->values.type = MARKOV_FLOAT32, "of float32");

    double numbers[] = {at->rank == 0 ? INFINITY : -INFINITY, 0};
    const markov_array one = markov_vector(numbers, MARKOV_FLOAT64, 1);
    assert_invalid(markov_executor_cumulative_sum(at->executor, &one, &one), "both infinities");
    assert_near(numbers[0], at->rank == 0 ? INFINITY : -INFINITY, 0);

    const markov_array row = markov_matrix(numbers, MARKOV_FLOAT64, 1, at->rank == 0 ? 1 : 2);
    markov_items *items = NULL;
    assert_invalid(markov_executor_gather(at->executor, 0, &row, NULL, &items),
                   "rank 1: ", "rows of 2 columns");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, a_transport_is_checked_and_released_once),
        TEST_ON(ONCE, all_hear_of_the_lowest_failure),
        TEST_ON(ONCE, bad_input_on_one_rank_fails_on_all),
        TEST_ON(ONCE, ranks_that_disagree_all_fail),
    };
    return RUN_TESTS(tests);
}
