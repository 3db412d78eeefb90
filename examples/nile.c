/*
 * Fits two regimes to the flow of the Nile, and prints the years in which the regime changes.
 *
 *     cc -std=c99 nile.c $(pkg-config --cflags --libs markov) -o nile
 *     ./nile data/nile.csv
 */
#include <markov/markov.h>

#include <stdio.h>
#include <stdlib.h>

enum { YEARS = 100, STATES = 2 };

static void check(markov_status status) {
    if (status != MARKOV_OK) {
        fprintf(stderr, "%s\n", markov_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Reads a header and YEARS rows of "year,volume". Returns 0 if it cannot. */
static int read_series(const char *path, int *years, double *volumes) {
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return 0;
    int ok = fscanf(file, "%*s") != EOF;
    for (int row = 0; ok && row < YEARS; ++row)
        ok = fscanf(file, "%d,%lf", &years[row], &volumes[row]) == 2;
    fclose(file);
    return ok;
}

int main(int argc, char **argv) {
    int years[YEARS];
    double volumes[YEARS];
    if (argc != 2 || !read_series(argv[1], years, volumes)) {
        fprintf(stderr, "usage: nile FILE, with a header and %d rows of year,volume\n", YEARS);
        return EXIT_FAILURE;
    }

    markov_engine *engine = NULL;
    check(markov_engine_create(NULL, &engine));

    markov_observations series = {.struct_size = sizeof series,
                                  .values = markov_vector(volumes, MARKOV_FLOAT64, YEARS)};
    markov_model *model = NULL;
    markov_fit_report fit = {.struct_size = sizeof fit};
    markov_report report = {.struct_size = sizeof report};
    check(markov_fit(engine, &series, STATES, NULL, &model, &fit, &report));
    printf("log-likelihood %.2f on %s\n", fit.log_likelihood, report.backend);

    double means[STATES] = {0};
    markov_array means_array = markov_vector(means, MARKOV_FLOAT64, STATES);
    check(markov_model_get(model, "means", &means_array));

    int32_t path[YEARS] = {0};
    markov_array path_array = markov_vector(path, MARKOV_INT32, YEARS);
    check(markov_viterbi(model, &series, NULL, &path_array, NULL, NULL, NULL));
    for (int row = 1; row < YEARS; ++row)
        if (path[row] != path[row - 1])
            printf("%d: the mean flow goes from %.0f to %.0f\n", years[row], means[path[row - 1]],
                   means[path[row]]);

    markov_model_destroy(model);
    markov_engine_destroy(engine);
    return EXIT_SUCCESS;
}
