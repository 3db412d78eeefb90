/* The model file: what it keeps, what it refuses, and how it is written. */
#include "support/random.h"
#include "support/targets.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER "{\"format\": \"libmarkov\", \"version\": 1, \"kind\": \"hmm\", "
#define POISSON HEADER "\"family\": \"poisson\", "
#define WITH_RATES(rates)                                                                          \
    POISSON "\"parameters\": {\"transitions\": [[1, 0], [0, 1]], \"rates\": " rates "}}"
#define ONE_STATE "\"parameters\": {\"transitions\": [[1]], \"rates\": [2]}}"

static const char coin[] = "{\n"
                           "  \"format\": \"libmarkov\",\n"
                           "  \"version\": 1,\n"
                           "  \"kind\": \"hmm\",\n"
                           "  \"family\": \"categorical\",\n"
                           "  \"column_names\": [\"toss\"],\n"
                           "  \"symbol_names\": [\"heads\", \"tails\"],\n"
                           "  \"parameters\": {\n"
                           "    \"initial\": [1, 0],\n"
                           "    \"transitions\": [\n"
                           "      [0.9, 0.1],\n"
                           "      [0.2, 0.8]\n"
                           "    ],\n"
                           "    \"probabilities\": [\n"
                           "      [0.5, 0.5],\n"
                           "      [0.75, 0.25]\n"
                           "    ]\n"
                           "  }\n"
                           "}\n";

static markov_model *from_json(const target *on, const char *json) {
    markov_model *model = NULL;
    assert_ok(markov_model_from_json(on->engine, json, &model));
    return model;
}

static void assert_same_model(const markov_model *one, const markov_model *other) {
    SIZED(markov_model_info, a);
    SIZED(markov_model_info, b);
    assert_ok(markov_model_describe(one, &a));
    assert_ok(markov_model_describe(other, &b));
    assert_string_equal(a.family, b.family);
    assert_string_equal(a.covariance, b.covariance);
    assert_int_equal(a.parameter_count, b.parameter_count);
    for (int64_t i = 0; i < a.parameter_count; ++i) {
        const markov_array *left = &a.parameters[i].values;
        const markov_array *right = &b.parameters[i].values;
        assert_memory_equal(left->shape, right->shape, sizeof left->shape);
        size_t bytes = sizeof(double);
        for (int axis = 0; axis < left->rank; ++axis) {
            bytes *= left->shape[axis];
        }
        assert_memory_equal(left->data, right->data, bytes);
    }
    assert_int_equal(a.column_name_count, b.column_name_count);
    for (int64_t i = 0; i < a.column_name_count; ++i) {
        assert_string_equal(a.column_names[i], b.column_names[i]);
    }
    assert_int_equal(a.symbol_name_count, b.symbol_name_count);
    for (int64_t i = 0; i < a.symbol_name_count; ++i) {
        assert_string_equal(a.symbol_names[i], b.symbol_names[i]);
    }
}

static void every_family_keeps_every_bit(const target *on) {
    static const char *const names[] = {"a \"b\"\\\n\x01", "\xC3\xA9\xF0\x9F\x8E\xB2", ""};
    const double means[] = {-0.0, 5e-324, 1.7976931348623157e308, -1. / 3, 12345678901234567168.,
                            -1e22};
    const double full[] = {1. / 3, .1, .1, 2, 1e-7, -0.0, -0.0, 1e-7, 7, -1. / 7, -1. / 7, 5};
    rng random = {1};
    double weights[18];
    const markov_parameter centres = {"means", markov_matrix(means, MARKOV_FLOAT64, 3, 2)};
    const struct {
        const char *family, *covariance;
        int64_t count, columns, symbols;
        markov_parameter own[2];
    } forms[] = {
        {"gaussian",
         "full",
         2,
         2,
         0,
         {centres, {"covariances", {(void *)full, MARKOV_FLOAT64, 3, {3, 2, 2}, {0}}}}},
        {"gaussian",
         "tied",
         2,
         2,
         0,
         {centres, {"covariances", markov_matrix(full, MARKOV_FLOAT64, 2, 2)}}},
        {"gaussian",
         "diag",
         2,
         2,
         0,
         {centres, {"covariances", markov_matrix(weights, MARKOV_FLOAT64, 3, 2)}}},
        {"gaussian",
         "spherical",
         2,
         0,
         0,
         {centres, {"covariances", markov_vector(weights, MARKOV_FLOAT64, 3)}}},
        {"poisson", NULL, 1, 3, 0, {{"rates", markov_matrix(weights, MARKOV_FLOAT64, 3, 3)}}},
        {"categorical",
         NULL,
         1,
         1,
         3,
         {{"probabilities", markov_matrix(&weights[9], MARKOV_FLOAT64, 3, 3)}}},
        {"likelihood", NULL, 0, 3, 0, {{0}}},
        {"log_likelihood", NULL, 0, 0, 0, {{0}}}};
    for (int64_t round = 0; round < 20 * COUNT(forms); ++round) {
        const int64_t i = round % COUNT(forms);
        describe_case("form %d", (int)i);
        for (int64_t j = 0; j < COUNT(weights); ++j) {
            weights[j] = exp(5 * random_normal(&random));
        }
        const markov_parameter parameters[] = {
            {"initial", markov_vector(&weights[5], MARKOV_FLOAT64, 3)},
            {"transitions", markov_matrix(weights, MARKOV_FLOAT64, 3, 3)},
            forms[i].own[0],
            forms[i].own[1]};
        const markov_model_spec spec = {.struct_size = sizeof spec,
                                        .family = forms[i].family,
                                        .covariance = forms[i].covariance,
                                        .parameters = parameters,
                                        .parameter_count = 2 + forms[i].count,
                                        .normalise = 1,
                                        .column_names = names,
                                        .column_name_count = forms[i].columns,
                                        .symbol_names = names,
                                        .symbol_name_count = forms[i].symbols};
        markov_model *model = NULL;
        const char *json = NULL;
        assert_ok(markov_model_create(on->engine, &spec, &model));
        assert_ok(markov_model_to_json(model, &json));
        markov_model *copy = from_json(on, json);
        assert_same_model(model, copy);
        markov_model_destroy(copy);
        markov_model_destroy(model);
    }
}

static void version_1_reads_and_writes_as_documented(const target *on) {
    markov_model *model = from_json(on, coin);
    const char *json = NULL;
    assert_ok(markov_model_to_json(model, &json));
    assert_string_equal(json, coin);
    SIZED(markov_observations, tosses);
    tosses.values = markov_vector(((int32_t[]){0, 1}), MARKOV_INT32, 2);
    double score = 0;
    assert_ok(markov_score(model, &tosses, NULL, &score, NULL, NULL));
    assert_near(score, log(.5 * (.9 * .5 + .1 * .25)), score_tolerance(on, 1, 2));
    markov_model_destroy(model);
}

static void a_broken_text_is_refused_with_its_place(const target *on) {
    static const char *const cases[][2] = {
        {"", "line 1, column 1: the text ends"},
        {"{\n  \"format\": ?", "line 2, column 13"},
        {"{} x", "line 1, column 4"},
        {"{\"a\": \"\xFF\"}", "line 1, column 8"},
        {"[1e999]", "line 1, column 6: the number is too large"},
        {"[]", "the document is an array"},
        {"{}", "\"format\" is missing"},
        {"{\"format\": \"other\"}", "format is \"other\""},
        {"{\"format\": \"libmarkov\", \"version\": 2, \"novelty\": 1}", "needs a newer libmarkov"},
        {"{\"format\": \"libmarkov\", \"version\": \"1\"}", "version is \"1\""},
        {"{\"format\": \"libmarkov\", \"version\": 0}", "version is 0"},
        {"{\"format\": \"libmarkov\", \"version\": 1, \"kind\": \"chain\"}", "kind is \"chain\""},
        {HEADER "\"family\": 3}", "family is 3"},
        {HEADER "\"family\": \"cauchy\", " ONE_STATE, "family is \"cauchy\""},
        {POISSON "\"parameters\": []}", "parameters is an array"},
        {POISSON "\"parameters\": {}}", "\"transitions\" is missing"},
        {POISSON "\"parameters\": {\"transitions\": []}}", "transitions has shape 0"},
        {POISSON "\"colour\": 1, " ONE_STATE, "\"colour\" is unknown"},
        {POISSON "\"version\": 1, " ONE_STATE, "\"version\" is given twice"},
        {POISSON "\"column_names\": \"a\", " ONE_STATE, "column_names is \"a\""},
        {POISSON "\"column_names\": [1], " ONE_STATE, "column_names[0] is 1"},
        {POISSON "\"column_names\": [\"a\\u0000\"], " ONE_STATE, "column_names[0]"},
        {POISSON "\"column_names\": [\"a\", \"b\"], " ONE_STATE, "column_names has 2 entries"},
        {WITH_RATES("[1, 2], \"rates\": [1, 2]"), "\"parameters.rates\" is given twice"},
        {WITH_RATES("[1, 2], \"means\": [1, 2]"), "no parameter \"means\""},
        {WITH_RATES("[[1, 2], [3]]"), "rates[1] has 1 entries"},
        {WITH_RATES("[[1, 2], 3]"), "rates[1] is 3"},
        {WITH_RATES("[1, [2]]"), "rates[1] is an array"},
        {WITH_RATES("[[1, 2], [3, null]]"), "rates[1][1] is null"},
        {WITH_RATES("[true, 1]"), "rates[0] is true"},
        {WITH_RATES("\"1\""), "rates is \"1\""},
        {WITH_RATES("[[], []]"), "rates has shape 2 x 0"},
        {WITH_RATES("[1, 2, 3]"), "rates has shape 3"},
        {WITH_RATES("[1, -2]"), "rates[1] is -2"},
        {WITH_RATES("[[[[[1]]]]]"), "rates has 5 dimensions"},
        {WITH_RATES("[1, 2], \"initial\": [0.5, 0.25]"), "initial sums to 0.75"},
    };
    markov_model *model = NULL;
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        describe_case("%s", cases[i][0]);
        assert_fails(markov_model_from_json(on->engine, cases[i][0], &model), MARKOV_ERROR_FORMAT,
                     cases[i][1]);
    }
    enum { DEPTH = 1000000 };
    char *text = ALLOCATE(char, DEPTH + 1);
    for (size_t length = 0; length + 1 < strlen(coin); ++length) {
        memcpy(text, coin, length);
        assert_fails(markov_model_from_json(on->engine, text, &model), MARKOV_ERROR_FORMAT, "line",
                     "ends too soon");
    }
    memset(text, '[', DEPTH);
    assert_fails(markov_model_from_json(on->engine, text, &model), MARKOV_ERROR_FORMAT, "nested");
    free(text);
    assert_invalid(markov_model_from_json(on->engine, NULL, &model), "json is NULL");
    assert_invalid(markov_model_load(on->engine, NULL, &model), "path is NULL");
    assert_invalid(markov_model_save(NULL, "unused"), "model is NULL");
    assert_null(model);
}

static void put(const char *path, const char *content, size_t bytes) {
    FILE *file = fopen(path, "w");
    assert_that(file, "cannot open %s", path);
    assert_int_equal(fwrite(content, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

static const char *read_and_close(int descriptor) {
    static char content[1024];
    memset(content, 0, sizeof content);
    assert_true(read(descriptor, content, sizeof content - 1) >= 0);
    close(descriptor);
    return content;
}

static const char *content_of(const char *path) {
    return read_and_close(open(path, O_RDONLY));
}

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static char folder[] = "/tmp/markov-model-file-XXXXXX";

/** Removes the test's files, and returns how many there were. */
static int clear_folder(void) {
    DIR *listing = opendir(folder);
    int files = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        files += unlinkat(dirfd(listing), entry->d_name, 0) == 0;
    }
    if (listing) {
        closedir(listing);
    }
    return files;
}

static void saving_keeps_modes_and_links(const target *on) {
    markov_model *model = from_json(on, coin);
    markov_model *loaded = NULL;
    umask(027);
    assert_int_equal(symlink("model", "link"), 0);
    assert_ok(markov_model_save(model, "link"));
    assert_int_equal(mode_of("model") & 0777, 0640);
    put("model", "old", 3);
    assert_int_equal(chmod("model", 0604), 0);
    const int reader = open("model", O_RDONLY);
    assert_ok(markov_model_save(model, "link"));
    assert_string_equal(read_and_close(reader), "old");
    assert_string_equal(content_of("model"), coin);
    assert_int_equal(mode_of("model") & 0777, 0604);
    assert_true(S_ISLNK(mode_of("link")));
    assert_ok(markov_model_load(on->engine, "link", &loaded));
    assert_same_model(model, loaded);
    assert_int_equal(clear_folder(), 2);
    markov_model_destroy(loaded);
    markov_model_destroy(model);
}

static void a_pipe_is_written_to_and_not_replaced(const target *on) {
    markov_model *model = from_json(on, coin);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_ok(markov_model_save(model, "pipe"));
    assert_string_equal(read_and_close(reader), coin);
    assert_int_equal(clear_folder(), 1);
    markov_model_destroy(model);
}

static void an_open_descriptor_keeps_its_position(const target *on) {
    if (access("/dev/fd/1", F_OK) != 0) {
        skip();
    }
    markov_model *model = from_json(on, coin);
    put("log", "log\n", 4);
    const int appender = open("log", O_WRONLY | O_APPEND);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", appender);
    assert_ok(markov_model_save(model, path));
    close(appender);
    assert_memory_equal(content_of("log"), "log\n", 4);
    assert_string_equal(content_of("log") + 4, coin);
    assert_int_equal(clear_folder(), 1);
    markov_model_destroy(model);
}

static void a_failure_leaves_files_as_they_were(const target *on) {
    markov_model *model = from_json(on, coin);
    put("model", "old", 3);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}), 0);
    const markov_status cut_short = markov_model_save(model, "model");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(cut_short, MARKOV_ERROR_IO, "cannot write \"model\"");
    assert_int_equal(chmod("model", 0444), 0);
    if (access("model", W_OK) != 0) {
        assert_fails(markov_model_save(model, "model"), MARKOV_ERROR_IO, "model");
    }
    assert_string_equal(content_of("model"), "old");
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(markov_model_save(model, "loop"), MARKOV_ERROR_IO, "loop");
    assert_fails(markov_model_save(model, "absent/model"), MARKOV_ERROR_IO, "absent/model");
    assert_fails(markov_model_save(model, folder), MARKOV_ERROR_IO, folder);
    assert_invalid(markov_model_save(model, ""), "path is empty");

    markov_model *loaded = NULL;
    put("padded", coin, sizeof coin);
    assert_fails(markov_model_load(on->engine, "padded", &loaded), MARKOV_ERROR_FORMAT,
                 "padded: line 20, column 1");
    assert_fails(markov_model_load(on->engine, "absent", &loaded), MARKOV_ERROR_IO, "absent");
    assert_fails(markov_model_load(on->engine, folder, &loaded), MARKOV_ERROR_IO, folder);
    assert_null(loaded);
    assert_int_equal(clear_folder(), 3);
    markov_model_destroy(model);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, every_family_keeps_every_bit),
        TEST_ON(EVERY_TARGET, version_1_reads_and_writes_as_documented),
        TEST_ON(EVERY_TARGET, a_broken_text_is_refused_with_its_place),
        TEST_ON(EVERY_TARGET, saving_keeps_modes_and_links),
        TEST_ON(EVERY_TARGET, a_pipe_is_written_to_and_not_replaced),
        TEST_ON(EVERY_TARGET, an_open_descriptor_keeps_its_position),
        TEST_ON(EVERY_TARGET, a_failure_leaves_files_as_they_were),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return EXIT_FAILURE;
    }
    const int status = RUN_TESTS(tests);
    clear_folder();
    rmdir(folder);
    return status;
}
