/* What goes wrong on one rank ends the call on all, and what a round exchanges. */
#include "support/fleet.h"
#include "support/replies.h"

typedef struct setup {
    const target *on;
    markov_engine *engine;
    const rank_place *at;
    /** The one rank that is at fault. */
    bool is_culprit;
    sequences all;
    markov_fit_options options;
} setup;

/** Each rank has all the data to itself, so that it may spoil its own. */
static setup set_up(const rank_place *at, const target *on, const char *kinds, int64_t length) {
    describe_case("%d ranks", at->ranks);
    return (setup){on,
                   scratch_engine(new_engine(on, 1)),
                   at,
                   at->rank == at->ranks - 1,
                   draw_sequences(kinds, 12, length),
                   FIT_OPTIONS(.executor = at->executor)};
}

static markov_observations own(const setup *with) {
    return own_observations(&with->all, with->at, EVEN_SHARES);
}

static fit_outcome fit(const setup *with, markov_fit_options options) {
    return fit_share(with->engine, own(with), 3, options);
}

static markov_model *rough_model(const setup *with, const char *family) {
    const fit_outcome rough =
        fit_share(with->engine, all_observations(&with->all), 3,
                  FIT_OPTIONS(.family = family, .starts = 1, .max_rounds = 1));
    assert_ok(rough.status);
    return rough.model;
}

static const char *blame(const rank_place *at) {
    static const char *const names[] = {"", "rank 1", "rank 2", "rank 3"};
    return at->ranks <= MOST_RANKS ? names[at->ranks - 1] : "rank";
}

static void gives_bad_input(const rank_place *at, void *on) {
    setup with = set_up(at, on, "c", 30);
    markov_fit_options options = with.options;
    options.max_rounds = with.is_culprit ? -1 : 0;
    assert_invalid(fit(&with, options).status, blame(at), "options.max_rounds is -1");

    const markov_observations given = own(&with);
    markov_model *model = NULL;
    assert_invalid(markov_fit(with.is_culprit ? NULL : with.engine, &given, 3, &with.options,
                              &model, NULL, NULL),
                   blame(at), "engine is NULL");
    assert_invalid(markov_fit(with.engine, &given, 3, &with.options,
                              with.is_culprit ? NULL : &model, NULL, NULL),
                   blame(at), "model is NULL");
    assert_invalid(markov_choose_states(with.engine, &given, with.is_culprit ? 0 : 1, 2,
                                        &with.options, &model, NULL, NULL),
                   blame(at), "from 0 to 2");
    SIZED(markov_observations, nothing);
    assert_invalid(fit_share(with.engine, nothing, 3, with.options).status, "no rows");

    const markov_model *counts = rough_model(&with, "poisson");
    with.all.values[with.all.rows - 1] = -2;
    options = with.options;
    options.family = "poisson";
    assert_invalid(fit(&with, options).status, blame(at), "is -2");
    double score = 7;
    assert_invalid(markov_executor_score(at->executor, counts, &given, NULL, &score, NULL, NULL),
                   blame(at), "is -2");
    assert_near(score, 7, 0);
}

static void bad_input_on_one_rank_fails_on_all(const target *on) {
    on_ranks(gives_bad_input, (void *)on);
}

static void disagrees(const rank_place *at, void *on) {
    if (at->ranks == 1) {
        return;
    }
    setup with = set_up(at, on, "rr", 30);
    markov_fit_options options = with.options;
    options.seed = with.is_culprit ? 1 : 0;
    assert_invalid(fit(&with, options).status, "options.seed differs", blame(at));
    assert_invalid(fit_share(with.engine, own(&with), with.is_culprit ? 2 : 3, with.options).status,
                   "states differs");

    markov_observations given = own(&with);
    markov_model *model = NULL;
    assert_invalid(markov_choose_states(with.engine, &given, with.is_culprit ? 2 : 1, 2,
                                        &with.options, &model, NULL, NULL),
                   "least differs");
    options = with.options;
    options.start = rough_model(&with, with.is_culprit ? "student_t" : "gaussian");
    assert_invalid(fit(&with, options).status, "options.start differs");
    assert_invalid(
        markov_executor_score(at->executor, options.start, &given, NULL, NULL, NULL, NULL),
        "model differs");

    target narrow = *with.on;
    narrow.precision = with.is_culprit ? MARKOV_PRECISION_FLOAT32 : MARKOV_PRECISION_FLOAT64;
    assert_invalid(fit_share(scratch_engine(new_engine(&narrow, 1)), given, 3, with.options).status,
                   "precision differs");

    given.values.shape[1] = with.is_culprit ? 1 : 2;
    assert_invalid(fit_share(with.engine, given, 3, with.options).status, blame(at), "1 columns");
}

static void ranks_that_disagree_all_fail(const target *on) {
    on_ranks(disagrees, (void *)on);
}

static void meets_the_impossible(const rank_place *at, void *on) {
    setup with = set_up(at, on, "s", 30);
    const markov_parameter never_five = {"probabilities",
                                         {SCRATCH(double, 18), MARKOV_FLOAT64, 2, {3, 6}, {0}}};
    for (int entry = 0; entry < 18; ++entry) {
        ((double *)never_five.values.data)[entry] = entry % 6 < 5 ? 0.2 : 0;
    }
    for (int64_t row = 0; row < with.all.rows; ++row) {
        with.all.values[row] = row + 1 < with.all.rows ? fmin(with.all.values[row], 4) : 5;
    }
    markov_model *start = NULL;
    assert_ok(markov_model_set(rough_model(&with, "categorical"), &never_five, 1, &start));
    with.options.start = scratch_model(start);
    assert_fails(fit(&with, with.options).status, MARKOV_ERROR_IMPOSSIBLE, blame(at), "impossible");
    const markov_observations given = own(&with);
    double score = 0;
    assert_ok(markov_executor_score(at->executor, start, &given, NULL, &score, NULL, NULL));
    assert_near(score, -INFINITY, 0);
}

static void an_impossible_sequence_fails_a_fit_on_all(const target *on) {
    on_ranks(meets_the_impossible, (void *)on);
}

/** Gives its answer from a call on. */
typedef struct listener {
    int32_t answer;
    int64_t from_call;
    int64_t calls;
    markov_progress latest;
} listener;

static int32_t listen_to(void *user_data, const markov_progress *progress) {
    listener *ear = user_data;
    ear->latest = *progress;
    return ear->calls++ >= ear->from_call ? ear->answer : MARKOV_REPLY_CONTINUE;
}

static void interrupts(const rank_place *at, void *on) {
    setup with = set_up(at, on, "r", 30);
    listener ear;
    markov_fit_options from_start = with.options;
    from_start.start = rough_model(&with, "gaussian");
    from_start.max_rounds = 50;
    from_start.tolerance = -1;
    from_start.progress = listen_to;
    from_start.user_data = &ear;
    for (int32_t culprit = 0; culprit < at->ranks; ++culprit) {
        markov_fit_options search = with.options;
        search.progress = at->rank == culprit ? listen_to : NULL;
        search.user_data = &ear;
        for (int64_t call = 0; call < 3; ++call) {
            ear = (listener){.answer = cancel_if(at->rank == culprit), .from_call = 4 * call};
            assert_fails(fit(&with, from_start).status, MARKOV_ERROR_CANCELLED, "cancelled");
            ear = (listener){.answer = MARKOV_REPLY_CANCEL, .from_call = call};
            assert_fails(fit(&with, search).status, MARKOV_ERROR_CANCELLED, "cancelled");
        }
        ear = (listener){.answer = stop_if(at->rank == culprit), .from_call = 12};
        const fit_outcome stopped = fit(&with, from_start);
        assert_ok(stopped.status);
        assert_true(stopped.report.rounds < 15 && stopped.report.stopped &&
                    !stopped.report.converged);
        assert_same_on_all(at, &stopped);
    }
    ear = (listener){0};
    const fit_outcome whole = fit(&with, from_start);
    assert_true(ear.calls > 50 && ear.latest.round == 50 && ear.latest.fraction == 1);
    assert_near(ear.latest.log_likelihood, whole.report.log_likelihood, 0);
}

static void any_rank_can_watch_cancel_or_stop(const target *on) {
    on_ranks(interrupts, (void *)on);
}

static markov_executor_info traffic_of(const setup *with, int64_t rounds) {
    SIZED(markov_executor_info, before);
    SIZED(markov_executor_info, after);
    markov_fit_options options = with->options;
    options.max_rounds = rounds;
    options.tolerance = -1;
    assert_ok(markov_executor_describe(with->at->executor, &before));
    assert_ok(fit(with, options).status);
    assert_ok(markov_executor_describe(with->at->executor, &after));
    after.exchanges -= before.exchanges;
    after.bytes_sent -= before.bytes_sent;
    return after;
}

static void counts_its_bytes(const rank_place *at, void *on) {
    /* Of three Gaussian states and one column, in the formula of docs/distributed-fitting.md. */
    const int64_t parameters = 3 + 9 + 3 + 3;
    const int64_t statistics = 3 + 9 + 3 * 3;
    const int64_t bytes = 8 * statistics + 40 + (at->rank == 0 ? 8 * parameters + 48 : 0);
    for (int64_t length = 50; length <= 5000; length *= 100) {
        setup with = set_up(at, on, "r", length);
        with.options.start = rough_model(&with, "gaussian");
        const markov_executor_info few = traffic_of(&with, 2);
        const markov_executor_info more = traffic_of(&with, 7);
        assert_int_equal(more.exchanges - few.exchanges, at->ranks > 1 ? 5 * 4 : 0);
        assert_int_equal(more.bytes_sent - few.bytes_sent, at->ranks > 1 ? 5 * bytes : 0);
    }
}

static void a_round_exchanges_the_same_whatever_the_data(const target *on) {
    on_ranks(counts_its_bytes, (void *)on);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, bad_input_on_one_rank_fails_on_all),
        TEST_ON(ONCE, ranks_that_disagree_all_fail),
        TEST_ON(ONCE, an_impossible_sequence_fails_a_fit_on_all),
        TEST_ON(ONCE, any_rank_can_watch_cancel_or_stop),
        TEST_ON(ONCE, a_round_exchanges_the_same_whatever_the_data),
    };
    return RUN_TESTS(tests);
}
