# frozen_string_literal: true

module Markov
  # A Markov chain. Row i of its matrix holds the probabilities of leaving state i.
  #
  # A state is its number, or its name as a String or a Symbol. A start or a restart is one state,
  # a Hash from states to weights, or a weight for each state. A block receives Progress.
  class Chain
    include Resource
    include ChainArrays
    include Classification
    include LongRun
    include Passage
    include Mixing
    include Simulation

    FIGURES = %i[states entries damping dangling_states normalised_rows largest_miss].freeze
    private_constant :FIGURES

    class << self
      # A sparse chain from compressed sparse rows. The options are those of .new, but `borrow`.
      def from_rows(starts, targets, values, state_names: nil, **options)
        Keywords.exclude(options, :borrow)
        allocate.send(:create, ChainSource.rows(starts, targets, values, state_names), options)
      end

      # A sparse chain that leaves a state along each edge in proportion to its weight. Give a list
      # of [source, target] or [source, target, weight], or else a vector of each. Without
      # `state_names`, any names on the edges are sorted.
      def from_edges(edges, targets = nil, weights = nil, states: nil, state_names: nil, **options)
        Keywords.exclude(options, :borrow, :normalise)
        source = ChainSource.edges([edges, targets, weights], states, state_names)
        allocate.send(:create, source, options)
      end

      # Estimates a chain from a sequence of states, or an Array of sequences, and returns an
      # Estimate. nil is missing. Without `state_names`, any names in the sequences are sorted.
      def estimate(sequences, states: nil, state_names: nil, engine: nil, **options, &progress)
        engine ||= sequences.is_a?(Data) ? sequences.engine : Engine.default
        handle = Handle.new(:markov_chain_destroy)
        Call.open(progress) do |call|
          Estimation.new(call, sequences, state_names, **options)
                    .run(engine, states, handle.slot) { allocate.send(:adopt, handle) }
        end
      end
    end

    attr_reader(*FIGURES)

    # `transitions` is a matrix, or for a sparse chain a Hash of successors for each state, in an
    # Array or a Hash. The options are `normalise`, `damping`, `restart`, `dangling`, `engine`, and
    # `borrow`, which keeps the packed matrix and reads it in place.
    def initialize(transitions, state_names: nil, **options)
      create(ChainSource.of(transitions, state_names), options)
    end

    def sparse? = @sparse
    def estimated? = @estimated
    def state_names = @space.names

    # The number of the state with a name.
    def find(name)
      state = FFI::MemoryPointer.new(:int64)
      Call.open do |call|
        call.invoke(:markov_chain_find, call.use(self, Chain), call.string(name.to_s).read_string,
                    state)
      end
      state.read_int64
    end

    # A Hash from each state's name, or else its number, to its entry in `values`.
    def by_name(values)
      values = values.to_a
      return (state_names || (0...states)).zip(values).to_h if values.size == states

      raise InvalidArgumentError, "there are #{values.size} values for #{states} states"
    end

    # Advances a start, or each row of a matrix, by exactly `steps` transitions.
    def step(start, steps = 1, packed: false, &progress)
      start = @space.weights(start, 'start')
      result = Packing.output(:float64, start.shape)
      Call.open(progress) do |call|
        report = call.struct(Native::MarkovReport)
        call.run(:markov_step, call.use(self, Chain), call.array(start),
                 Call.integer(steps, 'steps'), call.options, call.array(result), report)
        Step.new(distribution: packed ? result : result.to_a, report: Record.report(report))
      end
    end

    def inspect = "#<#{self.class} states=#{states}#{' sparse' if sparse?}>"

    private

    def create(source, options)
      handle = Handle.new(:markov_chain_destroy)
      @borrowed = source.create(handle.slot, **options)
      adopt(handle)
    end

    def adopt(handle)
      @handle = handle
      Call.open do |call|
        info = call.struct(Native::MarkovChainInfo)
        call.invoke(:markov_chain_describe, call.use(self, Chain), info)
        FIGURES.each { instance_variable_set(:"@#{_1}", info[_1]) }
        @sparse, @estimated = %i[sparse estimated].map { !info[_1].zero? }
        @space = States.new(Call.texts(info[:state_names], info[:state_name_count])) { states }
      end
      self
    end
  end
end
