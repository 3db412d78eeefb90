/* A fit that is killed resumes to the model that it would have reached. */
#include "support/fleet.h"
#include "support/replies.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char path[] = "fit.checkpoint";

typedef struct job {
    const target *on;
    sequences all;
    markov_fit_options options;
    fit_outcome expected;
    /** The round at which the last rank is killed. */
    int64_t fatal_round;
    int64_t least_resumed_rounds;
} job;

static char *content(void) {
    enum { ROOM = 1 << 16 };
    char *text = SCRATCH(char, ROOM);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(fread(text, 1, ROOM, file) < ROOM);
    fclose(file);
    return text;
}

static void put(const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0 && fclose(file) == 0);
}

static int32_t die_in_time(void *fatal_round, const markov_progress *progress) {
    if (progress->round >= *(const int64_t *)fatal_round)
        kill(getpid(), SIGKILL);
    return MARKOV_REPLY_CONTINUE;
}

static fit_outcome fit_on(const rank_place *at, const job *work, markov_fit_options options,
                          share_kind kind) {
    options.executor = at->executor;
    options.checkpoint = at->rank == 0 ? options.checkpoint : "only/rank/0/looks";
    return fit_share(scratch_engine(new_engine(work->on, 1)),
                     own_observations(&work->all, at, kind), 3, options);
}

static fit_outcome fit_alone(const job *work, markov_fit_options options) {
    return fit_share(work->on->engine, all_observations(&work->all), 3, options);
}

static void runs_until_killed(const rank_place *at, void *context) {
    job *work = context;
    markov_fit_options options = work->options;
    options.progress = at->rank == at->ranks - 1 ? die_in_time : NULL;
    options.user_data = &work->fatal_round;
    fit_on(at, work, options, UNEVEN_SHARES);
}

static void kill_on(int32_t ranks, job *work) {
    remove(path);
    const pid_t child = fork();
    if (child == 0) {
        on_threads(ranks, runs_until_killed, work);
        _exit(0);
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void assert_resumed(const job *work, const fit_outcome *resumed) {
    assert_same_fit(resumed, &work->expected);
    assert_true(resumed->report.resumed_rounds >= work->least_resumed_rounds);
    assert_true(resumed->report.resumed_rounds <= work->fatal_round);
}

static void resumes(const rank_place *at, void *context) {
    const job *work = context;
    const fit_outcome resumed = fit_on(at, work, work->options, EMPTY_SHARES);
    assert_resumed(work, &resumed);
}

static job job_of(const target *on, sequences all, markov_fit_options options) {
    job work = {.on = on, .all = all, .options = options};
    work.expected = fit_alone(&work, options);
    assert_ok(work.expected.status);
    assert_int_equal(work.expected.report.resumed_rounds, 0);
    work.options.checkpoint = path;
    work.options.resume = 1;
    remove(path);
    return work;
}

static job job_from_a_start(const target *on) {
    const sequences all = draw_sequences("rr", 10, 60);
    const job rough = job_of(on, all, FIT_OPTIONS(.starts = 1, .max_rounds = 1));
    return job_of(on, all,
                  FIT_OPTIONS(.start = rough.expected.model, .max_rounds = 14, .tolerance = -1));
}

/** Kills it on some ranks, and resumes on one more and then without an executor. */
static void kill_and_resume(job *work, int32_t ranks) {
    describe_case("killed on %d ranks at round %d", ranks, (int)work->fatal_round);
    kill_on(ranks, work);
    const char *left = content();
    on_threads(ranks % MOST_RANKS + 1, resumes, work);
    put(left);
    const fit_outcome alone = fit_alone(work, work->options);
    assert_resumed(work, &alone);

    const fit_outcome again = fit_alone(work, work->options);
    assert_same_fit(&again, &work->expected);
    assert_int_equal(again.report.resumed_rounds, again.report.rounds);
}

static void a_killed_fit_resumes_on_other_ranks(const target *on) {
    job work = job_from_a_start(on);
    work.fatal_round = 8;
    work.least_resumed_rounds = 5;
    for (int32_t ranks = 1; ranks <= MOST_RANKS; ++ranks) {
        kill_and_resume(&work, ranks);
    }
}

/** Its states overlap, so that the last run is long and jumps. */
static sequences blurred(int64_t length) {
    const sequences all = draw_sequences("r", 20, length);
    for (int64_t row = 0; row < all.rows; ++row) {
        all.values[row] -= 2.2 * all.states[row];
    }
    return all;
}

static void a_killed_search_resumes_with_its_acceleration(const target *on) {
    job work = job_of(on, blurred(3500), FIT_OPTIONS(.starts = 1, .max_rounds = 16));
    work.options.checkpoint_rounds = 1;
    for (work.fatal_round = 8; work.fatal_round <= 10; ++work.fatal_round) {
        work.least_resumed_rounds = work.fatal_round - 3;
        kill_and_resume(&work, 2);
    }
}

static void a_search_that_was_killed_early_is_repeated(const target *on) {
    job work = job_of(on, draw_sequences("r", 10, 60), FIT_OPTIONS(.starts = 4));
    kill_on(2, &work);
    const fit_outcome first = fit_alone(&work, work.options);
    assert_resumed(&work, &first);
    const fit_outcome again = fit_alone(&work, work.options);
    assert_same_fit(&again, &work.expected);
}

static int32_t cancel_in_time(void *fatal_round, const markov_progress *progress) {
    return cancel_if(progress->round >= *(const int64_t *)fatal_round);
}

static void resumes_after_cancelling(const rank_place *at, void *context) {
    job *work = context;
    markov_fit_options options = work->options;
    options.resume = 0;
    options.progress = at->rank == at->ranks - 1 ? cancel_in_time : NULL;
    options.user_data = &work->fatal_round;
    assert_int_equal(fit_on(at, work, options, UNEVEN_SHARES).status, MARKOV_ERROR_CANCELLED);
    resumes(at, work);
}

static void a_cancelled_fit_resumes_on_any_launcher(const target *on) {
    job work = job_from_a_start(on);
    work.fatal_round = 8;
    work.least_resumed_rounds = 5;
    on_ranks(resumes_after_cancelling, &work);
}

static void resumes_a_collapsing_run(const rank_place *at, void *context) {
    const job *work = context;
    markov_fit_options brief = work->options;
    brief.resume = 0;
    brief.max_rounds = 1;
    const fit_outcome begun = fit_on(at, work, brief, UNEVEN_SHARES);
    assert_ok(begun.status);
    assert_true(at->rank > 0 || strstr(content(), "\"running\"") != NULL);
    resumes(at, context);
}

static void a_run_that_collapses_is_searched_again_on_any_launcher(const target *on) {
    const sequences all = draw_sequences("r", 10, 12);
    all.values[5] = 1e3;
    job work = job_of(on, all, FIT_OPTIONS(.starts = 1));
    assert_int_equal(work.expected.report.collapsed_starts, 1);
    on_ranks(resumes_a_collapsing_run, &work);
}

static void more_rounds_and_another_order_may_follow(const target *on) {
    job work = job_from_a_start(on);
    markov_fit_options brief = work.options;
    brief.max_rounds = 3;
    assert_ok(fit_alone(&work, brief).status);

    /* The first sequence goes last. */
    sequences *all = &work.all;
    const int64_t moved = all->lengths[0];
    const int64_t size = all->rows * all->columns;
    const double *old = all->values;
    all->values = SCRATCH(double, size);
    for (int64_t at = 0; at < size; ++at) {
        all->values[at] = old[(at + moved * all->columns) % size];
    }
    memmove(all->lengths, all->lengths + 1, (all->count - 1) * sizeof(int64_t));
    all->lengths[all->count - 1] = moved;
    work.fatal_round = work.least_resumed_rounds = 3;
    on_threads(3, resumes, &work);
}

static void assert_refused(const job *work, markov_fit_options options, const char *reason) {
    const char *before = content();
    assert_fails(fit_alone(work, options).status, MARKOV_ERROR_FORMAT, path, reason);
    assert_string_equal(content(), before);
}

static void a_foreign_or_broken_checkpoint_is_left_alone(const target *on) {
    const job work = job_from_a_start(on);
    assert_ok(fit_alone(&work, work.options).status);
    markov_fit_options other = work.options;
    other.fixed = "means";
    assert_refused(&work, other, "other options");
    const double first = work.all.values[0];
    work.all.values[0] += 1e-12;
    assert_refused(&work, work.options, "other data");
    work.all.values[0] = first;

    const char *good = content();
    const char *const edits[][3] = {{"\"version\": 1", "\"version\": 9", "newer"},
                                    {"\"rounds\": 14", "\"rounds\": -4", "rounds is -4"},
                                    {"\"running\"", "\"resting\"", "stage"},
                                    {"\"means\"", "\"moans\"", "means"}};
    for (int64_t edit = 0; edit < COUNT(edits); ++edit) {
        put(good);
        char *text = content();
        char *place = strstr(text, edits[edit][0]);
        assert_non_null(place);
        memcpy(place, edits[edit][1], strlen(edits[edit][1]));
        put(text);
        assert_refused(&work, work.options, edits[edit][2]);
    }
    put("{\"format\": \"libmarkov\", ");
    assert_refused(&work, work.options, "ends too soon");
    assert_ok(markov_model_save(work.expected.model, path));
    assert_refused(&work, work.options, "kind");
}

static void cannot_write(const rank_place *at, void *context) {
    const job *work = context;
    markov_fit_options options = work->options;
    options.checkpoint = "no/such/folder";
    assert_fails(fit_on(at, work, options, EVEN_SHARES).status, MARKOV_ERROR_IO, "no/such/folder");
}

static int32_t note_rounds(void *has_begun, const markov_progress *progress) {
    *(bool *)has_begun |= !isnan(progress->log_likelihood);
    return MARKOV_REPLY_CONTINUE;
}

static void bad_checkpoint_options_fail_before_the_work(const target *on) {
    job work = job_of(on, draw_sequences("r", 10, 60), FIT_OPTIONS(.starts = 2));
    bool has_begun = false;
    work.options.progress = note_rounds;
    work.options.user_data = &has_begun;
    on_ranks(cannot_write, &work);
    assert_false(has_begun);
    assert_invalid(fit_alone(&work, FIT_OPTIONS(.resume = 1)).status, "no options.checkpoint");
    assert_invalid(fit_alone(&work, FIT_OPTIONS(.checkpoint = "")).status, "is empty");
    assert_invalid(fit_alone(&work, FIT_OPTIONS(.checkpoint_rounds = -1)).status, "rounds is -1");
    assert_invalid(fit_alone(&work, FIT_OPTIONS(.checkpoint_rounds = 2)).status,
                   "no options.checkpoint");
    const markov_observations given = all_observations(&work.all);
    markov_model *model = NULL;
    assert_fails(markov_choose_states(on->engine, &given, 1, 2, &work.options, &model, NULL, NULL),
                 MARKOV_ERROR_UNSUPPORTED, "options.checkpoint");
}

int main(void) {
    char folder[] = "/tmp/markov-checkpoint-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        return EXIT_FAILURE;
    }
    const target_test tests[] = {
        TEST_ON(ONCE, a_killed_fit_resumes_on_other_ranks),
        TEST_ON(ONCE, a_killed_search_resumes_with_its_acceleration),
        TEST_ON(ONCE, a_search_that_was_killed_early_is_repeated),
        TEST_ON(ONCE, a_cancelled_fit_resumes_on_any_launcher),
        TEST_ON(ONCE, a_run_that_collapses_is_searched_again_on_any_launcher),
        TEST_ON(ONCE, more_rounds_and_another_order_may_follow),
        TEST_ON(ONCE, a_foreign_or_broken_checkpoint_is_left_alone),
        TEST_ON(ONCE, bad_checkpoint_options_fail_before_the_work),
    };
    const int status = RUN_TESTS(tests);
    remove(path);
    rmdir(folder);
    return status;
}
