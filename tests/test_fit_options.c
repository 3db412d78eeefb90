/* The options of a fit: names, limits, progress, and what is refused. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/replies.h"

typedef struct listener {
    /** Cancels once this round has finished; -1 never does. */
    int64_t last_round;
    markov_progress latest;
    int64_t rounds_heard;
} listener;

static int32_t listen(void *user_data, const markov_progress *progress) {
    listener *self = user_data;
    assert_true(progress->fraction >= self->latest.fraction && progress->fraction <= 1);
    self->rounds_heard += progress->round != self->latest.round;
    self->latest = *progress;
    return cancel_if(self->last_round >= 0 && progress->round >= self->last_round);
}

static problem symbols(void) {
    return random_problem((recipe){CATEGORICAL, STICKY, 2, .seed = 4, .width = 3}, LENGTHS(120));
}

static void progress_follows_the_last_run(const target *on) {
    const problem given = symbols();
    listener heard = {.last_round = -1};
    markov_fit_options options =
        FIT_OPTIONS(.progress = listen, .user_data = &heard, .max_rounds = 9, .tolerance = -1);
    fitted fit = fit_onwards(on->engine, &given, options);
    assert_int_equal(heard.rounds_heard, 9);
    assert_near(heard.latest.log_likelihood, fit.report.log_likelihood, 0);

    heard = (listener){.last_round = -1};
    options.starts = 4;
    options.max_rounds = 300;
    fit = fit_afresh(on->engine, &given, options);
    assert_int_equal(fit.report.rounds, 300);
    assert_false(fit.report.converged);
    assert_int_equal(heard.latest.round, 300);
    assert_near(heard.latest.fraction, 1, 1e-15);
    assert_near(heard.latest.log_likelihood, fit.report.log_likelihood, 0);
}

static void a_callback_cancels(const target *on) {
    const problem given = symbols();
    const markov_model *starts[] = {create_model(on->engine, &given.model), NULL};
    for (int index = 0; index < 4; ++index) {
        listener heard = {.last_round = index / 2 * 3};
        fitted fit;
        assert_fails(
            try_fit(on->engine, &given, 2,
                    FIT_OPTIONS(.progress = listen, .user_data = &heard, .family = "categorical",
                                .start = starts[index % 2], .starts = 1, .tolerance = -1),
                    &fit),
            MARKOV_ERROR_CANCELLED, "cancelled");
    }
}

static void names_come_from_the_options_or_the_start(const target *on) {
    problem given = symbols();
    given.model = blank_hmm(CATEGORICAL, 2, 4);
    const char *const letters[] = {"a", "c", "g", "t"};
    fitted first;
    fitted second;
    assert_ok(try_fit(on->engine, &given, 2,
                      FIT_OPTIONS(.family = "categorical", .max_rounds = 2, .symbol_names = letters,
                                  .symbol_name_count = 4),
                      &first));
    assert_ok(try_fit(on->engine, &given, 0,
                      FIT_OPTIONS(.start = first.handle, .max_rounds = 1,
                                  .column_names = &letters[2], .column_name_count = 1),
                      &second));
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(second.handle, &info));
    assert_int_equal(info.symbols, 4);
    assert_string_equal(info.symbol_names[3], "t");
    assert_string_equal(info.column_names[0], "g");
}

static void bad_options_are_named(const target *on) {
    const problem given = symbols();
    const markov_model *start = create_model(on->engine, &given.model);
    hmm stuck = given.model;
    stuck.transitions = REALS(1, 0, 0, 1);
    const char *const two_names[] = {"x", "y"};
    const struct {
        int64_t states;
        markov_fit_options options;
        const char *message;
    } cases[] = {
        {0, FIT_DEFAULTS, "states is needed"},
        {-2, FIT_DEFAULTS, "states is -2"},
        {INT64_MAX, FIT_DEFAULTS, "states is 9223372036854775807"},
        {2, {.struct_size = 3}, "options.struct_size"},
        {2, FIT_OPTIONS(.family = "cauchy"), "cauchy"},
        {2, FIT_OPTIONS(.covariance = "banded"), "banded"},
        {2, FIT_OPTIONS(.family = "poisson", .covariance = "diag"), "covariance"},
        {2, FIT_OPTIONS(.family = "likelihood"), "1 columns"},
        {2, FIT_OPTIONS(.family = "categorical", .symbols = 2), "alphabet has 2"},
        {2, FIT_OPTIONS(.symbols = 3), "options.symbols is 3"},
        {2, FIT_OPTIONS(.symbols = -1), "options.symbols is -1"},
        {2, FIT_OPTIONS(.starts = -1), "options.starts is -1"},
        {2, FIT_OPTIONS(.max_rounds = -1), "options.max_rounds is -1"},
        {2, FIT_OPTIONS(.initial = 3), "options.initial is 3"},
        {2, FIT_OPTIONS(.tolerance = NAN), "options.tolerance"},
        {2, FIT_OPTIONS(.variance_floor = -1), "options.variance_floor is -1"},
        {2, FIT_OPTIONS(.fixed = "means"), "no options.start"},
        {2, FIT_OPTIONS(.column_names = two_names, .column_name_count = 2), "column_names has 2"},
        {3, FIT_OPTIONS(.start = start), "states is 3"},
        {0, FIT_OPTIONS(.start = start, .family = "poisson"), "options.family is poisson"},
        {0, FIT_OPTIONS(.start = start, .covariance = "diag"), "options.covariance is diag"},
        {0, FIT_OPTIONS(.start = start, .symbols = 5), "options.symbols is 5"},
        {0, FIT_OPTIONS(.start = start, .starts = 2), "options.starts is 2"},
        {0, FIT_OPTIONS(.start = start, .fixed = "initial,means"), "\"means\""},
        {0, FIT_OPTIONS(.start = start, .fixed = "initial", .initial = MARKOV_INITIAL_UNIFORM),
         "must be free"},
        {0,
         FIT_OPTIONS(.start = create_model(on->engine, &stuck),
                     .initial = MARKOV_INITIAL_STATIONARY),
         "closed classes"},
    };
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        fitted fit;
        assert_invalid(try_fit(on->engine, &given, cases[index].states, cases[index].options, &fit),
                       cases[index].message);
    }
}

static void bad_data_and_null_arguments_are_named(const target *on) {
    problem given = {
        .model = blank_hmm(GAUSSIAN_DIAG, 2, 1), .values = REALS(NAN, NAN, INFINITY), .rows = 3};
    fitted fit;
    assert_invalid(try_fit(on->engine, &given, 2, FIT_DEFAULTS, &fit), "observations[2][0]");
    given.rows = 2;
    assert_invalid(try_fit(on->engine, &given, 2, FIT_DEFAULTS, &fit), "all are missing");
    given.rows = 0;
    assert_invalid(try_fit(on->engine, &given, 2, FIT_DEFAULTS, &fit), "no rows");
    const markov_observations observations = observations_of(&given);
    assert_invalid(markov_fit(NULL, &observations, 2, NULL, &fit.handle, NULL, NULL), "engine");
    assert_invalid(markov_fit(on->engine, NULL, 2, NULL, &fit.handle, NULL, NULL), "observations");
    assert_invalid(markov_fit(on->engine, &observations, 2, NULL, NULL, NULL, NULL), "model");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, progress_follows_the_last_run),
        TEST_ON(EVERY_TARGET, a_callback_cancels),
        TEST_ON(ONCE, names_come_from_the_options_or_the_start),
        TEST_ON(EVERY_TARGET, bad_options_are_named),
        TEST_ON(EVERY_TARGET, bad_data_and_null_arguments_are_named),
    };
    return RUN_TESTS(tests);
}
