// Memory on a back end, for the length of a call.
#pragma once

#include "backend/calculator.hpp"

namespace markov {

/// Room for one matrix. It grows on demand, and then loses its contents.
class Scratch {
public:
    Tensor take(Calculator &calculator, Index rows, Index columns) {
        if (rows * columns > capacity_) {
            capacity_ = 0;
            storage_.reset();
            storage_ = calculator.allocate(rows * columns);
            capacity_ = rows * columns;
        }
        return {storage_.get(), 0, rows, columns};
    }

    /// One row with these values, of which there are some.
    Tensor hold(Calculator &calculator, std::span<const double> values) {
        const Tensor row = take(calculator, 1, std::ssize(values));
        calculator.write(ArrayView(values.data(), MARKOV_FLOAT64, {row.columns}, ""), row);
        return row;
    }

    Tensor zeros(Calculator &calculator, Index count) {
        const Tensor row = take(calculator, 1, count);
        calculator.clear(row);
        return row;
    }

private:
    std::unique_ptr<Storage> storage_;
    Index capacity_ = 0;
};

inline std::vector<double> values_of(Calculator &calculator, const Tensor &tensor) {
    std::vector<double> values(tensor.size());
    calculator.read(tensor, ArrayView(values.data(), MARKOV_FLOAT64, {tensor.size()}, ""));
    return values;
}

} // namespace markov
