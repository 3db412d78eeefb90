// The collective calls on numbers.
#include "algorithm/collective.hpp"
#include "capi/collective_call.hpp"

using namespace markov;

namespace {

/// This rank's rows, and the place for their result.
class Operands {
public:
    enum class Result { per_column, per_value };

    Operands(const Executor &executor, std::string_view operation, const markov_array *values,
             const markov_array *result, Result kind)
        : executor_(executor) {
        read_together(executor, [&] {
            const ArrayView view = read_rows(values, "values");
            columns = view.columns();
            rows_ = kind == Result::per_value ? view.rows() : 1;
            result_ = real_matrix_output(result, "result", rows_, columns);
            read_numbers(view);
            return text(operation, " of ", columns, columns == 1 ? " column" : " columns");
        });
    }

    /// NaN can only have come from adding the two infinities.
    void write(std::span<const double> results) const {
        executor_.together([&] {
            for (Index position = 0; position < std::ssize(results); ++position)
                if (std::isnan(results[position]))
                    reject("column ", position % columns,
                           " of values has no sum, since it reaches both infinities");
        });
        for (Index row = 0; row < rows_ && columns > 0; ++row)
            result_.write_row(row, &results[row * columns]);
    }

    std::vector<double> numbers;
    Index columns = 0;

private:
    void read_numbers(const ArrayView &view) {
        numbers.resize(view.size());
        if (columns == 1)
            view.as_matrix(1, view.rows()).read_row(0, numbers.data());
        for (Index row = 0; row < view.rows() && columns > 1; ++row)
            view.read_row(row, &numbers[row * columns]);
        for (Index position = 0; position < view.size(); ++position)
            if (std::isnan(numbers[position]))
                reject(view.place(position), " is NaN");
    }

    const Executor &executor_;
    ArrayView result_;
    Index rows_ = 0;
};

using Reduction = std::vector<double> (*)(const Executor &, std::span<const double>, Index);

markov_status reduce_columns(Reduction reduction, std::string_view operation,
                             const markov_executor *executor, const markov_array *values,
                             const markov_array *result) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        const Operands operands(group, operation, values, result, Operands::Result::per_column);
        operands.write(reduction(group, operands.numbers, operands.columns));
    });
}

} // namespace

markov_status markov_executor_max(const markov_executor *executor, const markov_array *values,
                                  const markov_array *result) {
    return reduce_columns(spread_max, "the maximum", executor, values, result);
}

markov_status markov_executor_sum(const markov_executor *executor, const markov_array *values,
                                  const markov_array *result) {
    return reduce_columns(spread_sum, "the sum", executor, values, result);
}

markov_status markov_executor_log_sum_exp(const markov_executor *executor,
                                          const markov_array *values, const markov_array *result) {
    return reduce_columns(spread_log_sum_exp, "the log-sum-exp", executor, values, result);
}

markov_status markov_executor_cumulative_sum(const markov_executor *executor,
                                             const markov_array *values,
                                             const markov_array *result) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        Operands operands(group, "the cumulative sum", values, result, Operands::Result::per_value);
        spread_cumulative_sum(group, operands.numbers, operands.columns);
        operands.write(operands.numbers);
    });
}

markov_status markov_executor_broadcast(const markov_executor *executor, int32_t root,
                                        const markov_array *values) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        const bool is_root = group.rank() == root;
        ArrayView view;
        std::string bytes;
        read_together(group, [&] {
            if (root < 0 || root >= group.ranks())
                reject("root is ", root, ", but must be from 0 to ", group.ranks() - 1);
            view = is_root ? ArrayView(values, "values") : ArrayView::output(values, "values");
            if (is_root && view.size() > 0) {
                std::vector<std::byte> copy;
                const auto packed = packed_bytes(*values, view, copy);
                bytes.assign(reinterpret_cast<const char *>(packed.data()), packed.size());
            }
            return text("a broadcast from root ", root, " of ", type_name(view.type()),
                        " with shape ", shape_text(view.shape()));
        });
        bytes = group.broadcast(root, std::move(bytes));
        if (!is_root)
            unpack_bytes(reinterpret_cast<const std::byte *>(bytes.data()), *values, view);
    });
}
