# frozen_string_literal: true

module Markov
  # Makes the frozen Structs that calls return.
  module Record
    FLAGS = %i[converged periodic reversible has_float64 stopped device_failed].freeze
    ENUMS = { precision: Enum::PRECISION, method: Enum::CONVERGE_METHOD }.freeze

    def self.define(*members)
      Struct.new(*members, keyword_init: true) do
        (members & FLAGS).each { |flag| alias_method :"#{flag}?", flag }

        def initialize(...)
          super
          freeze
        end
      end
    end

    # Has the `extra` members and every field of a C struct, which `.read` copies.
    def self.mirror(native, *extra)
      fields = native.members - [:struct_size]
      define(*extra, *fields).tap do |record|
        record.define_singleton_method(:read) do |struct, **others|
          new(**others, **fields.to_h { |field| [field, Record.convert(field, struct[field])] })
        end
      end
    end

    def self.convert(field, value)
      return value.to_s.force_encoding(Encoding::UTF_8) unless value.is_a?(Numeric)
      return !value.zero? if FLAGS.include?(field)

      ENUMS.key?(field) ? ENUMS[field].symbol(value) : value
    end
  end
  private_constant :Record

  # One place where work can run.
  Device = Record.mirror(Native::MarkovDeviceInfo)
  # How far a call has come.
  Progress = Record.mirror(Native::MarkovProgress)
  # What ran, and where.
  Report = Record.mirror(Native::MarkovReport)

  Step = Record.define(:distribution, :report)
  Convergence = Record.mirror(Native::MarkovConvergeReport, :distribution, :report)
  PageRank = Record.define(:scores, *Convergence.members - [:distribution])
  Score = Record.define(:log_likelihood, :scores, :impossible_steps, :report)
  Posterior = Record.define(:probabilities, :log_likelihood, :scores, :impossible_steps, :report)
  Decoding = Record.define(:path, :log_probability, :scores, :impossible_steps, :report)
  Residuals = Record.define(:residuals, :log_likelihood, :scores, :impossible_steps, :report)
  StreamForecast = Record.define(:probabilities, :means, :quantiles)
  Forecast = Record.define(*StreamForecast.members, *Score.members)
  Sample = Record.define(:observations, :states)
  Fit = Record.mirror(Native::MarkovFitReport, :model, :report, :candidates)
end
