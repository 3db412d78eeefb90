/* Repeats items that are spread over the ranks, and shares the copies out evenly.
 *
 *     cc -std=c99 resample.c $(pkg-config --cflags --libs markov-mpi) -o resample
 *     mpirun -np 3 ./resample
 */
#include <markov/mpi.h>

#include <stdio.h>
#include <stdlib.h>

/* A collective call fails on every rank or on none, so all of them leave together. */
static void check(markov_status status) {
    if (status != MARKOV_OK) {
        (void)fprintf(stderr, "%s\n", markov_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    markov_executor *world = NULL;
    markov_executor_info place = {.struct_size = sizeof place};
    check(markov_mpi_executor_world(&world));
    check(markov_executor_describe(world, &place));

    /* Rank r has the items 2r and 2r + 1, and item i is to have i copies. */
    const int32_t own[] = {2 * place.rank, 2 * place.rank + 1};
    const markov_array values = markov_vector(own, MARKOV_INT32, 2);
    double total = 0;
    const markov_array result = markov_vector(&total, MARKOV_FLOAT64, 1);
    check(markov_executor_sum(world, &values, &result));

    markov_items *items = NULL;
    markov_items_info share = {.struct_size = sizeof share};
    check(markov_executor_redistribute(world, &values, NULL, &values, &items));
    check(markov_items_describe(items, &share));
    const int32_t *copies = share.values.data;
    const int64_t count = share.values.shape[0];
    printf("rank %d has %lld of %g copies, of items %d to %d\n", place.rank, (long long)count,
           total, copies[0], copies[count - 1]);

    markov_items_destroy(items);
    markov_executor_destroy(world);
    return EXIT_SUCCESS;
}
