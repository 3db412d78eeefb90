# frozen_string_literal: true

module Markov
  # One process's place, its rank, in a group. `Executor.new` is a group of this process alone.
  #
  # Its operations are collective: all ranks call them, in the same order, and if one fails on any
  # rank it fails on all. `values` is this rank's part of a vector, or its rows of a matrix, and may
  # be empty. The whole lies in the order of the ranks.
  class Executor
    include Resource
    include Moving

    # The group of all the processes that mpirun started. It starts MPI if nobody has, and then
    # finalises it at exit. Or else that of a `communicator`, from MPI_Comm_c2f.
    def self.mpi(communicator = nil)
      allocate.send(:create) { |slot| Mpi.connect(communicator, slot) }
    end

    # `node_rank` and `node_ranks` are among the ranks on this machine.
    attr_reader :rank, :ranks, :node_rank, :node_ranks

    def initialize
      create { |slot| Call.open { _1.invoke(:markov_executor_create, nil, slot) } }
    end

    # The exchanges that this rank has taken part in so far, and the bytes that it gave them.
    def exchanges = info[:exchanges]
    def bytes_sent = info[:bytes_sent]

    # Where its calls run by default: on this rank's share of the machine.
    def engine
      return Engine.default if node_ranks == 1

      @engine = Engine.new(executor: self) if @engine.nil? || @engine.closed?
      @engine
    end

    # Gives the value of a block of this rank's own work, which makes no collective call. If it
    # raises on any rank, the others raise an Error with that rank's message.
    def together
      Call.open(nil, self) do |call|
        yield
      rescue Exception => e # rubocop:disable Lint/RescueException
        raise
      ensure
        call.agree unless e
      end
    end

    # Each gives a Float, or of a matrix an Array by column.
    def max(values) = reduce(:markov_executor_max, values)
    def sum(values) = reduce(:markov_executor_sum, values)
    def log_sum_exp(values) = reduce(:markov_executor_log_sum_exp, values)

    # This rank's part of the running totals, down each column.
    def cumulative_sum(values, packed: false)
      totals = compute(:markov_executor_cumulative_sum, part(values), &:shape)
      packed ? totals : totals.to_a
    end

    def inspect = "#<#{self.class} rank #{rank} of #{ranks}>"

    private

    def create
      @handle = Handle.new(:markov_executor_destroy)
      yield @handle.slot
      place = info
      @rank, @ranks, @node_rank, @node_ranks = %i[rank ranks node_rank node_ranks].map { place[_1] }
      self
    end

    def info
      Call.open do |call|
        call.struct(Native::MarkovExecutorInfo)
            .tap { call.invoke(:markov_executor_describe, call.use(self, Executor), _1) }
      end
    end

    # Calls `function` with the executor and the arguments that the block makes.
    def collective(function)
      Call.open(nil, self) do |call|
        arguments = yield call
        call.agree
        call.invoke(function, call.executor, *arguments)
      end
    end

    # An empty Array cannot show its columns, so it takes those of the other ranks.
    def part(values)
      own = together { Nested.pack(values.is_a?(Numeric) ? [values] : values, 'values') }
      width = Nested.pack([own.shape.fetch(1, -1)], 'columns')
      columns = compute(:markov_executor_max, width) { [1] }.to_a.first.to_i
      own.shape == [0] && columns >= 0 ? Packing.output(own.type, [0, columns]) : own
    end

    def reduce(function, values)
      own = part(values)
      result = compute(function, own) { [own.shape.fetch(1, 1)] }.to_a
      own.shape.size > 1 ? result : result.first
    end

    # The block gives the shape of the result.
    def compute(function, own)
      result = nil
      collective(function) do |call|
        result = Packing.output(:float64, yield(own))
        [call.array(own), call.array(result)]
      end
      result
    end
  end
end
