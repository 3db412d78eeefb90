// A sparse matrix is one buffer of compressed rows: the start of each of `pitch` rows and the end
// of the last, then the weights, and then the columns, which ascend within a row.

typedef struct {
    global const long *starts;
    global const real *weights;
    global const int *columns;
} SparseRows;

#define SPARSE_WEIGHTS(buffer, pitch) ((global const real *)((buffer) + (pitch) + 1))
#define SPARSE_ROWS(buffer, pitch)                                                                 \
    {                                                                                              \
        buffer, SPARSE_WEIGHTS(buffer, pitch),                                                     \
            (global const int *)(SPARSE_WEIGHTS(buffer, pitch) + (buffer)[pitch])                  \
    }
