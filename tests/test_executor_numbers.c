/* Max, sum, log-sum-exp, cumulative sum and broadcast, against plain loops and a single process. */
#include "support/buffer.h"
#include "support/random.h"
#include "support/ranks.h"
#include "support/targets.h"

typedef markov_status (*operation)(const markov_executor *, const markov_array *,
                                   const markov_array *);

enum { MAX, SUM, LOG_SUM_EXP, CUMULATIVE_SUM, OPERATIONS };

static const operation operations[] = {markov_executor_max, markov_executor_sum,
                                       markov_executor_log_sum_exp, markov_executor_cumulative_sum};

typedef struct layout {
    share_kind shares;
    markov_type type;
    memory_order order;
} layout;

/** This rank's result, when the ranks share the rows of `all`. `columns` may be AS_VECTOR. */
static double *run(const rank_place *at, int which, layout how, const double *all, int64_t rows,
                   int64_t columns) {
    const share own = share_of(at, how.shares, rows);
    const buffer values = new_buffer(how.type, how.order, own.count, columns);
    fill_buffer(&values, all + own.first * values.columns);
    const buffer result = which == CUMULATIVE_SUM
                              ? new_buffer(MARKOV_FLOAT64, how.order, own.count, columns)
                              : new_buffer(MARKOV_FLOAT64, how.order, values.columns, AS_VECTOR);
    assert_ok(operations[which](at->executor, &values.array, &result.array));
    return drain_buffer(&result);
}

static double *by_loop(int which, const double *all, int64_t rows, int64_t columns) {
    double *result = SCRATCH(double, (rows + 1) * columns);
    for (int64_t column = 0; column < columns; ++column) {
        long double total = which == MAX ? -INFINITY : 0;
        for (int64_t row = 0; row < rows; ++row) {
            const long double value = all[row * columns + column];
            total = which == MAX ? fmaxl(total, value)
                                 : total + (which == LOG_SUM_EXP ? expl(value) : value);
            result[row * columns + column] = (double)total;
        }
        if (which != CUMULATIVE_SUM) {
            result[column] = (double)(which == LOG_SUM_EXP ? logl(total) : total);
        }
    }
    return result;
}

static void check_all(const rank_place *at, layout how, int64_t rows, int64_t columns) {
    const int64_t width = columns == AS_VECTOR ? 1 : columns;
    rng random = {(uint64_t)rows};
    double *all = SCRATCH(double, rows *width);
    for (int64_t i = 0; i < rows * width; ++i) {
        all[i] = how.type == MARKOV_FLOAT64 ? 30 * random_normal(&random)
                                            : (double)random_below(&random, 100);
    }
    rank_place alone = {NULL, 0, 1};
    assert_ok(markov_executor_create(NULL, &alone.executor));
    for (int which = 0; which < OPERATIONS; ++which) {
        describe_case("operation %d on %d x %d, shares %d, type %d, order %d", which, (int)rows,
                      (int)columns, how.shares, how.type, how.order);
        const share own = which == CUMULATIVE_SUM ? share_of(at, how.shares, rows) : (share){0, 1};
        const double *actual = run(at, which, how, all, rows, columns);
        const double *single = run(&alone, which, how, all, rows, columns);
        const double *looped = by_loop(which, all, rows, width);
        assert_all_near(actual, looped + own.first * width, own.count * width, 1e-11);
        assert_all_near(actual, single + own.first * width, own.count * width, 1e-11);
    }
    markov_executor_destroy(alone.executor);
}

RANKS_TEST(results_do_not_depend_on_the_shares) {
    for (share_kind shares = 0; shares < SHARE_KINDS; ++shares) {
        const layout how = {shares, MARKOV_FLOAT64, C_ORDER};
        check_all(at, how, 0, 2);
        check_all(at, how, 1, AS_VECTOR);
        check_all(at, how, 93, AS_VECTOR);
        check_all(at, how, 93, 3);
    }
    /* So many columns travel in several blocks. */
    check_all(at, (layout){EVEN_SHARES, MARKOV_FLOAT64, C_ORDER}, 2, 70001);
}

RANKS_TEST(any_type_and_strides_will_do) {
    for (markov_type type = MARKOV_FLOAT64; type <= MARKOV_UINT8; ++type) {
        const layout how = {UNEVEN_SHARES, type, (memory_order)(type % ORDER_COUNT)};
        check_all(at, how, 17, type > MARKOV_INT32 ? AS_VECTOR : 3);
    }
}

RANKS_TEST(infinities_and_cancellation_are_exact) {
    const struct {
        double values[6];
        double expected[3];
    } cases[] = {
        {{-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY},
         {-INFINITY, -INFINITY, -INFINITY}},
        {{1, INFINITY, 2, 3, INFINITY, 4}, {INFINITY, INFINITY, INFINITY}},
        {{-INFINITY, -INFINITY, -INFINITY, -1e4, -INFINITY, -1e4},
         {-1e4, -INFINITY, -1e4 + log(2)}},
        /* Plain addition loses each 1, within a rank or between them. */
        {{1e100, 1, 1, -1e100, 1, 1}, {1e100, 4, 1e100}},
    };
    for (share_kind shares = 0; shares < SHARE_KINDS; ++shares) {
        const layout how = {shares, MARKOV_FLOAT64, C_ORDER};
        const share own = share_of(at, shares, 6);
        for (int64_t i = 0; i < COUNT(cases); ++i) {
            describe_case("case %d, shares %d", (int)i, shares);
            for (int which = MAX; which <= LOG_SUM_EXP; ++which) {
                assert_near(*run(at, which, how, cases[i].values, 6, AS_VECTOR),
                            cases[i].expected[which], 1e-11);
            }
            const double *totals = run(at, CUMULATIVE_SUM, how, cases[i].values, 6, AS_VECTOR);
            if (own.count > 0 && own.first + own.count == 6) {
                assert_near(totals[own.count - 1], cases[i].expected[SUM], 0);
            }
        }
    }
}

RANKS_TEST(running_totals_may_replace_the_values) {
    float values[] = {1, 1, 1};
    const markov_array array = markov_vector(values, MARKOV_FLOAT32, 3);
    assert_ok(markov_executor_cumulative_sum(at->executor, &array, &array));
    for (int i = 0; i < 3; ++i) {
        assert_near(values[i], 3 * at->rank + i + 1, 0);
    }
}

RANKS_TEST(a_broadcast_copies_the_root) {
    const double sent[] = {1, 2, 3, 4, 5, 6};
    for (int32_t root = 0; root < at->ranks; ++root) {
        for (markov_type type = MARKOV_FLOAT64; type <= MARKOV_UINT8; ++type) {
            const memory_order order = (memory_order)((type + at->rank) % ORDER_COUNT);
            const buffer values = new_buffer(type, order, 2, 3);
            if (at->rank == root) {
                fill_buffer(&values, sent);
            }
            assert_ok(markov_executor_broadcast(at->executor, root, &values.array));
            assert_all_near(drain_buffer(&values), sent, 6, 0);
        }
    }
    const markov_array nothing = markov_vector(NULL, MARKOV_INT8, 0);
    assert_ok(markov_executor_broadcast(at->executor, 0, &nothing));

    /* The root's cube is in Fortran order, and holds what no double does. */
    int64_t cube[8] = {0};
    const int64_t reversed_bits[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    markov_array array = {cube, MARKOV_INT64, 3, {2, 2, 2}, {0}};
    for (int i = 0; at->rank == 0 && i < 8; ++i) {
        cube[i] = INT64_MAX - i;
        array.strides[i % 3] = 8 << (i % 3);
    }
    assert_ok(markov_executor_broadcast(at->executor, 0, &array));
    for (int i = 0; i < 8; ++i) {
        assert_int_equal(cube[i], INT64_MAX - (at->rank == 0 ? i : reversed_bits[i]));
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, results_do_not_depend_on_the_shares),
        TEST_ON(ONCE, any_type_and_strides_will_do),
        TEST_ON(ONCE, infinities_and_cancellation_are_exact),
        TEST_ON(ONCE, running_totals_may_replace_the_values),
        TEST_ON(ONCE, a_broadcast_copies_the_root),
    };
    return RUN_TESTS(tests);
}
