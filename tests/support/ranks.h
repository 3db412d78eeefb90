/* Runs a body on several ranks.
 *
 *     static void adds_up(const rank_place *at, void *context) { ... at->executor ... }
 *
 *     static void sums(const target *on) { on_ranks(adds_up, NULL); }
 *
 * The ranks are threads, or the processes of MPI if mpirun started the program: see
 * markov_mpi_test() in tests/mpi/register.cmake. So a rank can count on nothing that another
 * writes to memory, and each checks its own results.
 *
 * The threads take turns, and change only inside the transport, so a body may use scratch memory
 * and the other helpers, but not release_scratch(). Ranks that make collective calls on an engine
 * need one each. Assert with the macros of check.h, or the ones of CMocka that are redefined below:
 * a failure then ends every rank and fails the test. CMocka's others end the whole program.
 */
#ifndef MARKOV_TESTS_RANKS_H
#define MARKOV_TESTS_RANKS_H

#include "support/check.h"

enum { MOST_RANKS = 4 };

typedef struct rank_place {
    markov_executor *executor;
    int32_t rank;
    int32_t ranks;
} rank_place;

typedef void (*rank_body)(const rank_place *at, void *context);

/** Runs `body` on 1, 2, 3 and 4 threads, or once on the ranks of mpirun. */
void on_ranks(rank_body body, void *context);

/** Runs `body` on `ranks` threads of this process, even under mpirun. */
void on_threads(int32_t ranks, rank_body body, void *context);

/** Defines a test for TEST_ON, whose body follows and runs through on_ranks() with `at`. */
#define RANKS_TEST(name)                                                                           \
    static void name##_body(const rank_place *at);                                                 \
    static void name##_rank(const rank_place *at, void *unused) {                                  \
        (void)unused;                                                                              \
        name##_body(at);                                                                           \
    }                                                                                              \
    static void name(const target *on) {                                                           \
        (void)on;                                                                                  \
        on_ranks(name##_rank, NULL);                                                               \
    }                                                                                              \
    static void name##_body(const rank_place *at)

bool under_mpirun(void);

typedef enum share_kind {
    EVEN_SHARES,
    /** Growing with the rank. */
    UNEVEN_SHARES,
    /** Ranks 0 and 2 have nothing, unless there is only one. */
    EMPTY_SHARES,
    /** Rank 0 has everything. */
    ONE_SHARE,
    SHARE_KINDS
} share_kind;

typedef struct share {
    int64_t first;
    int64_t count;
} share;

/** This rank's part of `total` things. */
share share_of(const rank_place *at, share_kind kind, int64_t total);

#undef assert_true
#undef assert_false
#undef assert_null
#undef assert_non_null
#undef assert_int_equal
#undef assert_string_equal
#undef assert_memory_equal
#define assert_true(condition) assert_that((condition), "%s is false", #condition)
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) check_equal(__FILE__, __LINE__, #a, (int64_t)(a), (int64_t)(b))
#define assert_string_equal(a, b) assert_true(strcmp((a), (b)) == 0)
#define assert_memory_equal(a, b, bytes)                                                           \
    assert_true(memcmp((const void *)(a), (const void *)(b), (bytes)) == 0)

void check_equal(const char *file, int line, const char *name, int64_t actual, int64_t expected);

#endif
