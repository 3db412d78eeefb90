// How kernels read the data and the model. The host defines DATUM, the data's type on the device,
// and FIXED_COLUMNS and FIXED_STATISTICS (for each state) when they are few enough to unroll. With
// COLUMN_PER_STATE, each state is shown a row of only its own column.
//
// A snippet in densities/ follows this, laid out as model/density.hpp says, and defines
//   real log_density(const Emission *, const Row *, int state)
//   void accumulate(const Emission *, const Row *, int state, double weight, Sums sums)

typedef struct {
    Form form;
    global const DATUM *data;
    global const double *centres;
    global const double *initial;
    global const double *guess;
    global const real *parameters;
} Emission;

#define EMISSION_PARAMETERS                                                                        \
    const Form form, global const DATUM *restrict data, global const double *restrict constants

#define EMISSION                                                                                   \
    {                                                                                              \
        form, data, constants, constants + form.columns, constants + form.columns + form.states,   \
            (global const real *)(constants + form.columns + 2 * form.states)                      \
    }

#ifdef FIXED_COLUMNS
#define COLUMNS FIXED_COLUMNS
#define FOR_COLUMNS(column) UNROLLED (column, COLUMNS)
#else
#define COLUMNS (emission->form.columns)
#define FOR_COLUMNS(column) for (int column = 0; column < COLUMNS; ++column)
#endif

// A row of data. Fixed columns are held in registers, so that it can be fetched before it is
// needed.
typedef struct {
    global const DATUM *place;
#ifdef FIXED_COLUMNS
    DATUM held[FIXED_COLUMNS];
#endif
} Row;

Row fetch_row(const Emission *emission, long index, int first_column) {
    Row row;
    row.place = emission->data + index * emission->form.row_stride + first_column;
#ifdef FIXED_COLUMNS
    UNROLLED (column, FIXED_COLUMNS)
        row.held[column] = EARLY(row.place[column]);
#endif
    return row;
}

// NaN if it is missing.
DATUM datum(const Row *row, int column) {
#ifdef FIXED_COLUMNS
    return row->held[column];
#else
    return row->place[column];
#endif
}

double exactly_centred(const Emission *emission, const Row *row, int column) {
    return datum(row, column) - emission->centres[column];
}

// Converting to double and back is slow, so floats subtract the centre in two parts.
real centred(const Emission *emission, const Row *row, int column) {
    if (sizeof(DATUM) == sizeof(double) || sizeof(real) == sizeof(double))
        return exactly_centred(emission, row, column);
    const double centre = emission->centres[column];
    return (datum(row, column) - (float)centre) - (float)(centre - (float)centre);
}

global const real *parameters_of(const Emission *emission, long state) {
    return emission->parameters + state * emission->form.parameter_stride;
}

// One state's statistics: in registers if they are few, else strided through global memory.
#ifdef FIXED_STATISTICS
typedef double *Sums;
#define SUM(sums, index) (sums)[index]
#else
typedef struct {
    global double *first;
    long stride;
} Sums;
#define SUM(sums, index) (sums).first[(index) * (sums).stride]
#endif
