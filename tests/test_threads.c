/* Results do not depend on the threads inside the library, or on those that call it. */
#include "support/agreement.h"

#include <pthread.h>

static void make_teams(const target *on, target teams[3]) {
    static const int32_t threads[] = {1, 2, 5};
    for (int i = 0; i < 3; ++i) {
        teams[i] = *on;
        teams[i].engine = scratch_engine(new_engine(on, threads[i]));
    }
}

static void check_same_bits(const target *on, const target *teams, const problem *given) {
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        const outcome first = run_job(job, teams[0].engine, given);
        assert_ran_on(on, &first.report);
        for (int i = 1; i < 3; ++i) {
            const outcome other = run_job(job, teams[i].engine, given);
            assert_identical(job, given, &first, &other);
            assert_int_equal(other.report.chunks, first.report.chunks);
        }
    }
}

static void same_bits_for_1_2_and_5_threads(const target *on) {
    static const struct {
        recipe from;
        int64_t sequences;
        int64_t longest;
    } cases[] = {
        {{.states = 3}, 1, 100000},
        {{.states = 2, .dynamics = SLOW, .signal = 0.15}, 2, 50000},
        {{.states = 4, .dynamics = LEFT_TO_RIGHT}, 40, 1000},
        {{.states = 3, .family = CATEGORICAL, .dynamics = WITH_ZEROS}, 500, 200},
        {{.states = 20}, 90, 200},
        {{.states = 20}, 1, 10000},
        {{.states = 130}, 40, 30},
        {{.states = 257, .family = LOG_LIKELIHOOD}, 1, 100},
    };
    target teams[3];
    make_teams(on, teams);
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const int64_t *lengths = random_lengths(1, cases[i].sequences, cases[i].longest);
        const problem given = random_problem(cases[i].from, lengths, cases[i].sequences);
        check_same_bits(on, teams, &given);
    }
}

/** Large enough that the threads share each step's product, for one lane and for one group. */
static void shared_products_give_the_same_bits(const target *on) {
    target teams[3];
    make_teams(on, teams);
    const recipe from = {.states = 530, .family = LOG_LIKELIHOOD};
    const problem cases[] = {random_problem(from, LENGTHS(12)),
                             random_problem(from, LENGTHS(4, 3, 2, 2, 1, 1, 1, 1))};
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        assert_agrees(&teams[2], &cases[i]);
        check_same_bits(on, teams, &cases[i]);
    }
}

/** Assertions belong to the main thread, so a caller only counts what went wrong. */
typedef struct caller {
    pthread_t thread;
    const markov_model *model;
    markov_observations observations;
    double score;
    int64_t place;
    int faults;
} caller;

static void *score_repeatedly(void *argument) {
    caller *self = argument;
    int64_t lengths[8] = {0};
    char place[32];
    lengths[self->place] = -1;
    (void)snprintf(place, sizeof place, "lengths[%lld]", (long long)self->place);
    SIZED(markov_observations, bad);
    bad.values = markov_matrix(NULL, MARKOV_FLOAT64, 0, 2);
    bad.lengths = lengths;
    bad.sequences = COUNT(lengths);
    for (int i = 0; i < 10; ++i) {
        double score = 0;
        self->faults += markov_score(self->model, &bad, NULL, &score, NULL, NULL) == MARKOV_OK;
        self->faults +=
            markov_score(self->model, &self->observations, NULL, &score, NULL, NULL) != MARKOV_OK;
        self->faults += score != self->score || !strstr(markov_last_error(), place);
    }
    return NULL;
}

static void threads_share_handles_but_not_errors(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(20000, 500));
    const double score = run_job(SCORE, on->engine, &given).total;
    const job_call shared =
        prepare_job(SCORE, on->engine, &given, (array_layout){.in_data_handle = true});
    caller callers[4];
    for (int64_t i = 0; i < COUNT(callers); ++i) {
        callers[i] = (caller){.model = shared.model, .score = score, .place = i};
        callers[i].observations = i % 2 ? shared.observations : observations_of(&given);
        assert_int_equal(pthread_create(&callers[i].thread, NULL, score_repeatedly, &callers[i]),
                         0);
    }
    int faults = 0;
    for (int64_t i = 0; i < COUNT(callers); ++i) {
        assert_int_equal(pthread_join(callers[i].thread, NULL), 0);
        faults += callers[i].faults;
    }
    assert_int_equal(faults, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, same_bits_for_1_2_and_5_threads),
        TEST_ON(CPU, shared_products_give_the_same_bits),
        TEST_ON(EVERY_TARGET, threads_share_handles_but_not_errors),
    };
    return RUN_TESTS(tests);
}
