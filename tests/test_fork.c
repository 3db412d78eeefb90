/* A forked child inherits neither threads nor a usable OpenCL driver, and must not wait for them.
 */
#include "support/agreement.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_TO_A_HANG = 60 };

/** What the parent made and used before the fork. */
typedef struct inheritance {
    markov_model_spec spec;
    markov_observations plain;
    job_call call;
    double score;
    double tolerance;
} inheritance;

static inheritance bequeath(const target *on, markov_engine *engine) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(200000));
    inheritance made = {.spec = spec_of(&given.model), .plain = observations_of(&given)};
    made.call = prepare_job(SCORE, engine, &given, (array_layout){.in_data_handle = true});
    assert_ok(call_job(&made.call));
    made.score = made.call.total;
    made.tolerance = score_tolerance(on, made.score, given.rows);
    return made;
}

/** The child cannot use assertions, which would carry on with the parent's tests. */
static void assert_in_child(bool (*holds)(inheritance *), inheritance *inherited) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL);
        alarm(SECONDS_TO_A_HANG);
        const bool held = holds(inherited);
        if (!held) {
            (void)fprintf(stderr, "the child's latest error: %s\n", markov_last_error());
        }
        release_scratch();
        _exit(held ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_that(WIFEXITED(status), "the child hung or crashed: signal %d", WTERMSIG(status));
    assert_int_equal(WEXITSTATUS(status), EXIT_SUCCESS);
    assert_ok(call_job(&inherited->call));
    assert_near(inherited->call.total, inherited->score, inherited->tolerance);
}

static bool scores_on_the_cpu(inheritance *inherited) {
    return call_job(&inherited->call) == MARKOV_OK &&
           is_near(inherited->call.total, inherited->score, inherited->tolerance) &&
           strcmp(inherited->call.report.backend, "cpu") == 0;
}

static bool a_new_auto_engine_works(inheritance *inherited) {
    const markov_engine_options options = {sizeof options, "auto", MARKOV_PRECISION_FLOAT64, 2,
                                           NULL};
    markov_engine *engine = NULL;
    inherited->call.observations = inherited->plain;
    return markov_engine_create(&options, &engine) == MARKOV_OK &&
           markov_model_create(scratch_engine(engine), &inherited->spec, &inherited->call.model) ==
               MARKOV_OK &&
           scratch_model(inherited->call.model) && scores_on_the_cpu(inherited);
}

static bool opencl_is_refused(inheritance *inherited) {
    const markov_engine_options options = {sizeof options, "opencl", MARKOV_PRECISION_FLOAT64, 0,
                                           NULL};
    markov_engine *engine = NULL;
    return call_job(&inherited->call) == MARKOV_ERROR_DEVICE &&
           strstr(markov_last_error(), "fork") &&
           markov_engine_create(&options, &engine) == MARKOV_ERROR_DEVICE;
}

static void an_inherited_cpu_engine_works(const target *on) {
    inheritance inherited = bequeath(on, scratch_engine(new_engine(on, 3)));
    assert_in_child(scores_on_the_cpu, &inherited);
}

static void an_inherited_auto_engine_works(const target *on) {
    target automatic = *on;
    automatic.device = "auto";
    inheritance inherited = bequeath(on, scratch_engine(new_engine(&automatic, 3)));
    assert_in_child(scores_on_the_cpu, &inherited);
}

static void auto_works_in_a_child(const target *on) {
    inheritance inherited = bequeath(on, scratch_engine(new_engine(on, 3)));
    assert_in_child(a_new_auto_engine_works, &inherited);
}

static void an_inherited_opencl_engine_returns_an_error(const target *on) {
    inheritance inherited = bequeath(on, scratch_engine(new_engine(on, 3)));
    assert_in_child(opencl_is_refused, &inherited);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, an_inherited_cpu_engine_works),
        TEST_ON(ONCE | OPENCL, auto_works_in_a_child),
        TEST_ON(ONCE | OPENCL, an_inherited_auto_engine_works),
        TEST_ON(OPENCL | FLOAT64_ONLY, an_inherited_opencl_engine_returns_an_error),
    };
    return RUN_TESTS(tests);
}
