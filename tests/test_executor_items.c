/* Gather and redistribute, against plain loops and a single process. */
#include "support/buffer.h"
#include "support/random.h"
#include "support/ranks.h"
#include "support/targets.h"

typedef enum item_form { ELEMENTS, ROWS, RAGGED, FORMS } item_form;

enum { COLUMNS = 3, LONGEST = 6, REDISTRIBUTE = -2 };

/** The items of all ranks. */
typedef struct cargo {
    item_form form;
    markov_type type;
    memory_order order;
    int64_t count;
    double *values;
    double *lengths;
    double *copies;
    int64_t *starts;
} cargo;

static cargo new_cargo(item_form form, markov_type type, int64_t count) {
    cargo made = {form,
                  type,
                  (memory_order)((type - 1) % ORDER_COUNT),
                  count,
                  SCRATCH(double, LONGEST *count),
                  SCRATCH(double, count),
                  SCRATCH(double, count),
                  SCRATCH(int64_t, count + 1)};
    rng random = {(uint64_t)(count + type)};
    for (int64_t i = 0; i < count; ++i) {
        const int64_t length =
            form == RAGGED ? random_below(&random, LONGEST + 1) : (form == ROWS ? COLUMNS : 1);
        made.lengths[i] = (double)length;
        made.copies[i] = (double)random_below(&random, i % 5 == 0 ? 12 : 3);
        made.starts[i + 1] = made.starts[i] + length;
    }
    for (int64_t i = 0; i < made.starts[count]; ++i) {
        made.values[i] = (double)random_below(&random, 128);
    }
    return made;
}

static markov_array array_of(const cargo *all, const double *values, int64_t rows,
                             int64_t columns) {
    const buffer made = new_buffer(all->type, all->order, rows, columns);
    fill_buffer(&made, values);
    return made.array;
}

/** `root` is that of a gather, or REDISTRIBUTE. */
static markov_items *move(const rank_place *at, const cargo *all, share_kind shares, int32_t root) {
    const share own = share_of(at, shares, all->count);
    const int64_t first = all->starts[own.first];
    const markov_array values =
        all->form == ROWS ? array_of(all, all->values + first, own.count, COLUMNS)
                          : array_of(all, all->values + first,
                                     all->starts[own.first + own.count] - first, AS_VECTOR);
    const markov_array lengths = array_of(all, all->lengths + own.first, own.count, AS_VECTOR);
    const markov_array copies = array_of(all, all->copies + own.first, own.count, AS_VECTOR);
    const markov_array *ragged = all->form == RAGGED ? &lengths : NULL;
    markov_items *items = NULL;
    assert_ok(root == REDISTRIBUTE
                  ? markov_executor_redistribute(at->executor, &values, ragged, &copies, &items)
                  : markov_executor_gather(at->executor, root, &values, ragged, &items));
    return items;
}

static markov_items_info info_of(const markov_items *items) {
    SIZED(markov_items_info, info);
    assert_ok(markov_items_describe(items, &info));
    return info;
}

/** Asserts that `items` are those of `all` that `sources` names, and destroys them. */
static void assert_items(markov_items *items, const cargo *all, const int64_t *sources,
                         int64_t count) {
    const markov_items_info info = info_of(items);
    assert_int_equal(info.lengths.type, MARKOV_INT64);
    assert_int_equal(info.lengths.shape[0], count);
    double *expected = SCRATCH(double, LONGEST *count);
    int64_t elements = 0;
    for (int64_t i = 0; i < count; ++i) {
        assert_int_equal(((const int64_t *)info.lengths.data)[i], all->lengths[sources[i]]);
        for (int64_t j = all->starts[sources[i]]; j < all->starts[sources[i] + 1]; ++j) {
            expected[elements++] = all->values[j];
        }
    }
    assert_int_equal(info.values.type, all->type);
    assert_int_equal(info.values.rank, all->form == ROWS ? 2 : 1);
    assert_int_equal(info.values.shape[0], all->form == ROWS ? count : elements);
    assert_true(all->form != ROWS || info.values.shape[1] == COLUMNS);
    const buffer packed = new_buffer(all->type, C_ORDER, elements, AS_VECTOR);
    fill_buffer(&packed, expected);
    if (elements > 0) {
        assert_memory_equal(info.values.data, packed.array.data,
                            (size_t)(elements * packed.row_stride));
    }
    markov_items_destroy(items);
}

static void check_moves(const rank_place *at, const cargo *all, share_kind shares) {
    describe_case("%d items of form %d and type %d, shares %d", (int)all->count, all->form,
                  all->type, shares);
    int64_t *sources = SCRATCH(int64_t, 12 * all->count);
    for (int64_t i = 0; i < all->count; ++i) {
        sources[i] = i;
    }
    assert_items(move(at, all, shares, -1), all, sources, all->count);
    const int32_t root = (int32_t)(shares + all->form) % at->ranks;
    assert_items(move(at, all, shares, root), all, sources, at->rank == root ? all->count : 0);

    int64_t total = 0;
    for (int64_t i = 0; i < all->count; ++i) {
        for (int64_t copy = 0; copy < (int64_t)all->copies[i]; ++copy) {
            sources[total++] = i;
        }
    }
    const share own = share_of(at, EVEN_SHARES, total);
    assert_items(move(at, all, shares, REDISTRIBUTE), all, sources + own.first, own.count);

    rank_place alone = {NULL, 0, 1};
    assert_ok(markov_executor_create(NULL, &alone.executor));
    assert_items(move(&alone, all, shares, REDISTRIBUTE), all, sources, total);
    markov_executor_destroy(alone.executor);
}

RANKS_TEST(items_arrive_in_order_from_any_shares) {
    const int64_t counts[] = {0, 1, 3, 93};
    for (item_form form = 0; form < FORMS; ++form) {
        for (int64_t i = 0; i < COUNT(counts); ++i) {
            const cargo all = new_cargo(form, MARKOV_FLOAT64, counts[i]);
            for (share_kind shares = 0; shares < SHARE_KINDS; ++shares) {
                check_moves(at, &all, shares);
            }
        }
    }
}

RANKS_TEST(any_type_and_strides_will_do) {
    for (item_form form = 0; form < FORMS; ++form) {
        for (markov_type type = MARKOV_FLOAT32; type <= MARKOV_UINT8; ++type) {
            const cargo all = new_cargo(form, type, 41);
            check_moves(at, &all, UNEVEN_SHARES);
        }
    }
}

RANKS_TEST(one_item_or_none_may_have_the_copies) {
    const cargo all = new_cargo(RAGGED, MARKOV_INT32, 9);
    memset(all.copies, 0, 9 * sizeof *all.copies);
    check_moves(at, &all, EVEN_SHARES);
    for (int survivor = 0; survivor < 9; survivor += 4) {
        all.copies[survivor] = survivor == 4 ? 2 : 101;
        check_moves(at, &all, EVEN_SHARES);
        all.copies[survivor] = 0;
    }
}

static int64_t bytes_sent(const rank_place *at) {
    SIZED(markov_executor_info, info);
    assert_ok(markov_executor_describe(at->executor, &info));
    return info.bytes_sent;
}

/** Each rank has `count` numbers. Returns the bytes that it sent. */
static int64_t cost_of(const rank_place *at, int64_t count, int64_t first_copies,
                       int64_t other_copies) {
    int64_t *values = SCRATCH(int64_t, count);
    int64_t *copies = SCRATCH(int64_t, count);
    for (int64_t i = 0; i < count; ++i) {
        values[i] = INT64_MAX - (at->rank * count + i);
        copies[i] = values[i] == INT64_MAX ? first_copies : other_copies;
    }
    const markov_array arrays[] = {markov_vector(values, MARKOV_INT64, count),
                                   markov_vector(copies, MARKOV_INT64, count)};
    const int64_t before = bytes_sent(at);
    markov_items *items = NULL;
    assert_ok(markov_executor_redistribute(at->executor, arrays, NULL, arrays + 1, &items));
    const markov_items_info info = info_of(items);
    const share own =
        share_of(at, EVEN_SHARES, first_copies + other_copies * (at->ranks * count - 1));
    assert_int_equal(info.values.shape[0], own.count);
    for (int64_t i = 0; i < own.count; ++i) {
        const int64_t past_first = own.first + i - first_copies;
        assert_int_equal(((const int64_t *)info.values.data)[i],
                         INT64_MAX - (past_first < 0 ? 0 : 1 + past_first / other_copies));
    }
    markov_items_destroy(items);
    return bytes_sent(at) - before;
}

RANKS_TEST(an_item_travels_once_and_only_if_it_must) {
    /* One item has all the copies, and then every item stays where it is. */
    const int64_t for_few_copies = cost_of(at, 1000, 100, 0);
    assert_int_equal(cost_of(at, 1000, 1000000, 0), for_few_copies);
    const int64_t for_one_item = cost_of(at, 1, 1, 1);
    assert_int_equal(cost_of(at, 100000, 1, 1), for_one_item);
    /* Here large parcels do travel. */
    assert_true(cost_of(at, 100000, 50000, 1) < 100000 * 24);
}

RANKS_TEST(totals_near_overflow_fail_cleanly) {
    const double pair[] = {1, 2};
    int64_t counts[] = {INT64_MAX / at->ranks, 0};
    const markov_array values = markov_vector(pair, MARKOV_FLOAT64, 2);
    const markov_array copies = markov_vector(counts, MARKOV_INT64, 2);
    markov_items *items = NULL;
    assert_fails(markov_executor_redistribute(at->executor, &values, NULL, &copies, &items),
                 MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    counts[1] = at->ranks;
    assert_invalid(markov_executor_redistribute(at->executor, &values, NULL, &copies, &items),
                   "add up to more than");
    assert_null(items);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, items_arrive_in_order_from_any_shares),
        TEST_ON(ONCE, any_type_and_strides_will_do),
        TEST_ON(ONCE, one_item_or_none_may_have_the_copies),
        TEST_ON(ONCE, an_item_travels_once_and_only_if_it_must),
        TEST_ON(ONCE, totals_near_overflow_fail_cleanly),
    };
    return RUN_TESTS(tests);
}
