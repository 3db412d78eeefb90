/* The last rank fails and exits while the others wait for it. The job must end, and not hang. */
#include <markov/mpi.h>

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    markov_executor *world = NULL;
    markov_executor_info info = {.struct_size = sizeof info};
    if (markov_mpi_executor_world(&world) != MARKOV_OK ||
        markov_executor_describe(world, &info) != MARKOV_OK) {
        return EXIT_FAILURE;
    }
    if (info.rank == info.ranks - 1) {
        puts("the last rank gives up");
        return EXIT_FAILURE;
    }
    return markov_executor_agree(world, MARKOV_OK, NULL);
}
