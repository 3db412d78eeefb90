# frozen_string_literal: true

module Markov
  # A Markov chain. Row i of its matrix holds the probabilities of leaving state i.
  class Chain
    include Resource

    attr_reader :states

    # `normalise` divides each row by its sum. `borrow` keeps the packed matrix and reads it in
    # place, which saves a copy.
    def initialize(transitions, normalise: false, borrow: false, engine: Engine.default)
      matrix = Nested.pack(transitions, 'transitions')
      @borrowed = matrix if borrow
      @handle = Handle.new(:markov_chain_destroy)
      Call.open do |call|
        call.invoke(:markov_chain_create, call.use(engine, Engine), call.array(matrix),
                    call.struct(Native::MarkovChainOptions, normalise:, borrow:), @handle.slot)
        @states = count_states(call)
      end
    end

    # Advances a vector, or each row of a matrix, by exactly `steps` transitions.
    def step(start, steps = 1, packed: false, &progress)
      start = Nested.pack(start, 'start')
      result = Packed.output(:float64, start.shape)
      Call.open(progress) do |call|
        report = call.struct(Native::MarkovReport)
        call.run(:markov_step, call.use(self, Chain), call.array(start),
                 Call.integer(steps, 'steps'), call.options, call.array(result), report)
        Step.new(distribution: packed ? result : result.to_a, report: Report.read(report))
      end
    end

    # Finds the long-run distribution from `start`, or from the uniform one. Not converging is no
    # error: ask the result.
    def converge(start = nil, method: :auto, tolerance: nil, max_steps: nil, &progress)
      Call.open(progress) do |call|
        options = call.options(Native::MarkovConvergeOptions,
                               method: Enum::CONVERGE_METHOD.code(method),
                               **Limits.fields(tolerance:, max_steps:))
        find_limit(call, start && Nested.pack(start, 'start'), options)
      end
    end

    def inspect = "#<#{self.class} states=#{states}>"

    private

    def count_states(call)
      count = FFI::MemoryPointer.new(:int64)
      call.invoke(:markov_chain_states, call.use(self, Chain), count)
      count.read_int64
    end

    def find_limit(call, start, options)
      limit = Packed.output(:float64, [states])
      outcome = call.struct(Native::MarkovConvergeReport)
      report = call.struct(Native::MarkovReport)
      call.run(:markov_converge, call.use(self, Chain), call.array(start), options,
               call.array(limit), outcome, report)
      Convergence.read(outcome, distribution: limit.to_a, report: Report.read(report))
    end
  end
end
