/* Arrays of any type and memory order, with canary bytes around and between their elements. */
#ifndef MARKOV_TESTS_BUFFER_H
#define MARKOV_TESTS_BUFFER_H

#include "support/scratch.h"

typedef enum memory_order {
    C_ORDER,
    FORTRAN_ORDER,
    /** Every other column, with a gap after each row. */
    SLICED,
    /** Negative strides. */
    REVERSED,
    ORDER_COUNT
} memory_order;

typedef struct buffer {
    markov_array array;
    unsigned char *memory;
    int64_t bytes;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
} buffer;

/** As `columns`, asks for an array of rank 1. */
enum { AS_VECTOR = 0 };

/** A scratch array whose elements hold the canary too: no probability, and no small state. */
buffer new_buffer(markov_type type, memory_order order, int64_t rows, int64_t columns);

/** Converts `values`, which are in C order, into the elements. */
void fill_buffer(const buffer *to, const double *values);

/** Gives the elements in C order, and asserts that nothing else was written. Empties the buffer. */
double *drain_buffer(const buffer *from);

/** Asserts that every byte holds the canary. */
void assert_untouched(const buffer *output);

#endif
