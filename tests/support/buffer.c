#include "support/buffer.h"

enum { CANARY = 0x7b, MARGIN = 256 };

#define FOR_EACH_TYPE(action)                                                                      \
    action(MARKOV_FLOAT64, double) action(MARKOV_FLOAT32, float) action(MARKOV_INT64, int64_t)     \
        action(MARKOV_INT32, int32_t) action(MARKOV_INT16, int16_t) action(MARKOV_INT8, int8_t)    \
            action(MARKOV_UINT8, uint8_t)

static int64_t size_of(int32_t type) {
#define SIZE(name, element) [name] = sizeof(element),
    static const int64_t sizes[] = {FOR_EACH_TYPE(SIZE)};
    return sizes[type];
}

static void store(int32_t type, void *place, double value) {
#define STORE(name, element)                                                                       \
    if (type == (name)) {                                                                          \
        *(element *)place = (element)value;                                                        \
    }
    FOR_EACH_TYPE(STORE)
}

static double load(int32_t type, const void *place) {
#define LOAD(name, element)                                                                        \
    if (type == (name)) {                                                                          \
        return (double)*(const element *)place;                                                    \
    }
    FOR_EACH_TYPE(LOAD)
    return NAN;
}

static void *element_at(const buffer *in, int64_t index) {
    return (unsigned char *)in->array.data + index / in->columns * in->row_stride +
           index % in->columns * in->column_stride;
}

buffer new_buffer(markov_type type, memory_order order, int64_t rows, int64_t columns) {
    const int64_t size = size_of(type);
    buffer made = {.rows = rows, .columns = columns == AS_VECTOR ? 1 : columns};
    made.column_stride = order == SLICED ? 2 * size : size;
    made.row_stride = made.columns * made.column_stride + (order == SLICED ? size : 0);
    const int64_t extent = rows * made.row_stride;
    made.bytes = MARGIN + extent + MARGIN;
    made.memory = SCRATCH(unsigned char, made.bytes);
    memset(made.memory, CANARY, (size_t)made.bytes);

    /* One element off the allocator's alignment, as a slice may be. */
    unsigned char *first = made.memory + MARGIN + size;
    if (order == FORTRAN_ORDER) {
        made.row_stride = size;
        made.column_stride = rows * size;
    } else if (order == REVERSED) {
        first += extent - size;
        made.row_stride = -made.row_stride;
        made.column_stride = -made.column_stride;
    }
    made.array = columns == AS_VECTOR ? markov_vector(first, type, rows)
                                      : markov_matrix(first, type, rows, columns);
    if (order != C_ORDER) {
        made.array.strides[0] = made.row_stride;
        made.array.strides[1] = columns == AS_VECTOR ? 0 : made.column_stride;
    }
    return made;
}

void fill_buffer(const buffer *to, const double *values) {
    for (int64_t i = 0; i < to->rows * to->columns; ++i) {
        store(to->array.type, element_at(to, i), values[i]);
    }
}

double *drain_buffer(const buffer *from) {
    double *values = SCRATCH(double, from->rows * from->columns);
    for (int64_t i = 0; i < from->rows * from->columns; ++i) {
        void *element = element_at(from, i);
        values[i] = load(from->array.type, element);
        memset(element, CANARY, (size_t)size_of(from->array.type));
    }
    assert_untouched(from);
    return values;
}

void assert_untouched(const buffer *output) {
    for (int64_t i = 0; i < output->bytes; ++i) {
        assert_that(output->memory[i] == CANARY, "a stray write %lld bytes from the first element",
                    (long long)(output->memory + i - (unsigned char *)output->array.data));
    }
}
