/* Progress callbacks and cancellation. */
#include "support/agreement.h"
#include "support/replies.h"

#include <pthread.h>
#include <time.h>

/** The callback only records: a failed assertion would jump through the library. */
typedef struct listener {
    pthread_t caller;
    int cancel_at_call;
    int calls;
    double fraction;
    bool broke_contract;
    bool saw_fit_fields;
} listener;

static int32_t listen(void *user_data, const markov_progress *progress) {
    listener *self = user_data;
    self->broke_contract |= !pthread_equal(self->caller, pthread_self()) ||
                            progress->struct_size < sizeof *progress ||
                            !(progress->fraction >= self->fraction && progress->fraction <= 1);
    self->saw_fit_fields |= progress->round != 0 || !isnan(progress->log_likelihood);
    self->fraction = progress->fraction;
    return cancel_if(++self->calls == self->cancel_at_call);
}

static markov_status call_with(listener *heard, job_call *call) {
    heard->caller = pthread_self();
    call->options.progress = listen;
    call->options.user_data = heard;
    const markov_status status = call_job(call);
    assert_false(heard->broke_contract);
    assert_true(call->job == EM_ROUND || !heard->saw_fit_fields);
    return status;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void listening_changes_nothing(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(30000, 100));
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        const outcome unheard = run_job(job, on->engine, &given);
        job_call call = prepare_job(job, on->engine, &given, (array_layout){0});
        listener heard = {0};
        assert_ok(call_with(&heard, &call));
        assert_true(heard.calls >= 1);
        assert_near(call.total, unheard.total, 0);
        assert_all_near(drain_buffer(&call.output), unheard.output, unheard.output_count, 0);
    }
}

static void cancelling_before_the_work(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(10));
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        job_call call = prepare_job(job, on->engine, &given, (array_layout){0});
        listener heard = {.cancel_at_call = 1};
        assert_fails(call_with(&heard, &call), MARKOV_ERROR_CANCELLED, "cancel");
        assert_int_equal(heard.calls, 1);
        assert_null(call.fitted);
    }
    listener heard = {.caller = pthread_self(), .cancel_at_call = 1};
    const markov_sample_options options = {
        .struct_size = sizeof options, .progress = listen, .user_data = &heard};
    const buffer states = new_buffer(MARKOV_INT32, C_ORDER, 10, AS_VECTOR);
    assert_fails(
        markov_sample(create_model(on->engine, &given.model), &options, NULL, &states.array),
        MARKOV_ERROR_CANCELLED, "cancel");
}

/** The input grows until a call lasts long enough to be heard twice. */
static void cancel_a_long_call(const target *on, job_kind job, model_dynamics dynamics) {
    const recipe from = {.dynamics = dynamics, .states = 20, .width = 1};
    const problem small = random_problem(from, LENGTHS(4096));
    const outcome before = run_job(job, on->engine, &small);
    markov_status status = MARKOV_OK;
    for (problem large = small; status == MARKOV_OK; large.rows *= 4) {
        assert_that(large.rows <= 1 << 26, "%s was never heard again", job_label(job));
        large.values = SCRATCH(double, large.rows);
        job_call call = prepare_job(job, on->engine, &large, (array_layout){0});
        listener heard = {.cancel_at_call = 2};
        const double start = seconds_now();
        status = call_with(&heard, &call);
        assert_int_equal(heard.calls, status == MARKOV_OK ? 1 : 2);
        assert_that(status != MARKOV_OK || seconds_now() - start < 10, "%s ran long in silence",
                    job_label(job));
    }
    assert_fails(status, MARKOV_ERROR_CANCELLED, "cancel");
    const outcome after = run_job(job, on->engine, &small);
    assert_identical(job, &small, &before, &after);
    release_scratch();
}

static void cancelling_during_the_work_leaves_the_engine_sound(const target *on) {
    cancel_a_long_call(on, SCORE, STICKY);
    cancel_a_long_call(on, SCORE, PERIODIC);
    cancel_a_long_call(on, VITERBI, STICKY);
    cancel_a_long_call(on, EM_ROUND, STICKY);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, listening_changes_nothing),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, cancelling_before_the_work),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET | FLOAT64_ONLY,
                cancelling_during_the_work_leaves_the_engine_sound),
    };
    return RUN_TESTS(tests);
}
