// The product of product.cl, with a sparse matrix. A work-item takes one state of one lane, along a
// row of the transposed matrix.

kernel __attribute__((reqd_work_group_size(TILE_STATES, 1, 1))) void
multiply_sparse(global const real *restrict input, global const long *restrict transposed,
                global real *restrict output, const int pitch) {
    const SparseRows rows = SPARSE_ROWS(transposed, pitch);
    const uint groups_in_lane = pitch / TILE_STATES;
    const long first = (long)((uint)get_group_id(0) / groups_in_lane) * pitch;
    const long state = get_global_id(0) - first;
    const long end = rows.starts[state + 1];
    real sum = ZERO;
    for (long entry = rows.starts[state]; entry < end; ++entry)
        sum = times_plus(input[first + rows.columns[entry]], rows.weights[entry], sum);
    output[first + state] = sum;
}
