// How kernels read the data and the model. The host defines DATUM, the data's type on the device,
// and FIXED_COLUMNS and FIXED_STATISTICS (for each state) when they are few enough to unroll.
//
// A snippet in densities/ follows this, laid out as model/density.hpp says, and defines
//   real log_density(const Emission *, long row, int state)
//   void accumulate(const Emission *, long row, int state, double weight, Sums sums)

// Mirrors DeviceForm on the host.
typedef struct {
    int states;
    // The states, padded: the elements in a row of every matrix and history.
    int pitch;
    int columns;
    // With patterns of missing values, each row's pattern follows its columns.
    int row_stride;
    int parameter_stride;
    int statistics;
    // A step fails if its peak, or its total's logarithm, is further than this from zero.
    float reach;
} Form;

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
#else
#define COLUMNS (emission->form.columns)
#endif

// NaN if it is missing.
DATUM datum(const Emission *emission, long row, int column) {
    return emission->data[row * emission->form.row_stride + column];
}

double centred(const Emission *emission, long row, int column) {
    return datum(emission, row, column) - emission->centres[column];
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
