/* MARKOV_REPLY_STOP from the progress callback stops a fit, which keeps its best model. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/replies.h"

#include <math.h>

typedef struct listener {
    /** It stops the fit at the first of these to be reached; 0 is never. */
    int64_t last_call;
    int64_t last_round;
    /** The rounds count only once this fraction is done. */
    double least_fraction;
    int64_t calls;
    bool has_stopped;
    markov_progress at_stop;
} listener;

static int32_t listen(void *user_data, const markov_progress *progress) {
    listener *self = user_data;
    const bool is_last_round = self->last_round > 0 && progress->round >= self->last_round &&
                               progress->fraction > self->least_fraction;
    if (!self->has_stopped && (++self->calls == self->last_call || is_last_round)) {
        self->has_stopped = true;
        self->at_stop = *progress;
    }
    return stop_if(self->has_stopped);
}

/** Options under which a fit takes all its rounds, unless `heard` stops it. */
#define STOPPED_BY(heard, ...)                                                                     \
    FIT_OPTIONS(.progress = listen, .user_data = &(heard), .tolerance = -1, __VA_ARGS__)

static problem one_series(int64_t rows) {
    const recipe from = {GAUSSIAN_DIAG, STICKY, 3, .seed = 4, .width = 1, .signal = 3};
    problem given = random_problem(from, &rows, 1);
    given.lengths = NULL;
    given.sequences = 0;
    return given;
}

static void assert_unconverged_and_scored(const markov_model *model, const problem *given,
                                          const markov_fit_report *report) {
    const markov_observations observations = observations_of(given);
    double score = 0;
    assert_ok(markov_score(model, &observations, NULL, &score, NULL, NULL));
    assert_near(report->log_likelihood, score, 1e-9 * (double)given->rows);
    assert_false(report->converged);
}

static void a_continued_fit_keeps_its_last_round(const target *on) {
    const problem given = one_series(200);
    listener heard = {.last_round = 3};
    const fitted stopped = fit_onwards(on->engine, &given, STOPPED_BY(heard, .seed = 0));
    const fitted limited =
        fit_onwards(on->engine, &given, FIT_OPTIONS(.max_rounds = 3, .tolerance = -1));
    assert_int_equal(stopped.report.rounds, 3);
    assert_true(stopped.report.stopped && !limited.report.stopped);
    assert_memory_equal(stopped.model.emissions, limited.model.emissions, 3 * sizeof(double));
    assert_unconverged_and_scored(stopped.handle, &given, &stopped.report);
}

static void a_search_keeps_its_last_run(const target *on) {
    const int64_t rows[] = {200, 100000};
    for (int index = 0; index < 2; ++index) {
        const problem given = one_series(rows[index]);
        listener heard = {.last_round = 1};
        const fitted fit = fit_afresh(on->engine, &given, STOPPED_BY(heard, .starts = 2));
        assert_true(fit.report.stopped);
        assert_true(fit.report.log_likelihood >= heard.at_stop.log_likelihood);
        assert_unconverged_and_scored(fit.handle, &given, &fit.report);
    }
}

/* The larger data is raced on a subsample, but must be scored whole. */
static void a_race_keeps_the_best_of_its_starts(const target *on) {
    enum { STARTS = 100000 };
    const int64_t rows[] = {2000, 100000};
    for (int index = 0; index < 2; ++index) {
        const problem given = one_series(rows[index]);
        listener heard = {.last_call = 16};
        const fitted fit = fit_afresh(on->engine, &given, STOPPED_BY(heard, .starts = STARTS));
        assert_in_range(fit.report.starts, 1, STARTS - 1);
        assert_true(fit.report.stopped);
        assert_unconverged_and_scored(fit.handle, &given, &fit.report);
    }
}

static void labelled_data_keeps_its_only_round(const target *on) {
    problem given = one_series(200);
    given.labels = SCRATCH(double, given.rows);
    for (int64_t row = 0; row < given.rows; ++row)
        given.labels[row] = (double)(row % 3);
    listener heard = {.last_round = 1};
    const fitted stopped =
        fit_afresh(on->engine, &given, FIT_OPTIONS(.progress = listen, .user_data = &heard));
    assert_true(stopped.report.stopped);
    assert_int_equal(stopped.report.rounds, 1);
    assert_unconverged_and_scored(stopped.handle, &given, &stopped.report);
}

static void without_a_model_it_is_cancelled(const target *on) {
    const problem given = one_series(200);
    listener heard = {.last_call = 1};
    fitted fit;
    assert_fails(try_fit(on->engine, &given, 2, STOPPED_BY(heard, .seed = 0), &fit),
                 MARKOV_ERROR_CANCELLED, "before it had a model");
}

static void a_choice_is_among_the_fits_so_far(const target *on) {
    const problem given = one_series(200);
    const markov_observations observations = observations_of(&given);
    listener heard = {.last_round = 1, .least_fraction = 0.4};
    const markov_fit_options options = STOPPED_BY(heard, .starts = 2, .max_rounds = 300);
    markov_fit_report fits[3] = {{.struct_size = sizeof *fits},
                                 {.struct_size = sizeof *fits},
                                 {.struct_size = sizeof *fits}};
    markov_model *model = NULL;
    assert_ok(markov_choose_states(on->engine, &observations, 2, 4, &options, &model, fits, NULL));
    assert_int_equal(fits[0].starts, 0);
    assert_true(isnan(fits[0].log_likelihood));
    assert_in_range(fits[1].rounds, 1, 299);
    assert_int_equal(fits[2].rounds, 300);
    assert_true(fits[0].stopped && fits[1].stopped && !fits[2].stopped);
    assert_unconverged_and_scored(model, &given, &fits[fits[1].bic <= fits[2].bic ? 1 : 2]);
    markov_model_destroy(model);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, a_continued_fit_keeps_its_last_round),
        TEST_ON(ONCE, a_search_keeps_its_last_run),
        TEST_ON(ONCE, a_race_keeps_the_best_of_its_starts),
        TEST_ON(ONCE, labelled_data_keeps_its_only_round),
        TEST_ON(ONCE, without_a_model_it_is_cancelled),
        TEST_ON(ONCE, a_choice_is_among_the_fits_so_far),
    };
    return RUN_TESTS(tests);
}
