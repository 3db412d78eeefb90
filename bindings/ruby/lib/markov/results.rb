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

    # Has the `extra` members and every field of a C struct.
    def self.mirror(native, *extra) = define(*extra, *native.members - [:struct_size])

    # Makes a record from `others`, and otherwise from the struct's fields.
    def self.read(record, struct, **others)
      fields = struct.members & record.members
      record.new(**fields.to_h { [_1, convert(_1, struct[_1])] }, **others)
    end

    def self.report(struct) = read(Report, struct)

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
  Score = Record.define(:log_likelihood, :scores, :impossible_steps, :report)
  Posterior = Record.define(:probabilities, :log_likelihood, :scores, :impossible_steps, :report)
  Decoding = Record.define(:path, :log_probability, :scores, :impossible_steps, :report)
  Residuals = Record.define(:values, :log_likelihood, :scores, :impossible_steps, :report)
  Forecast = Record.define(:probabilities, :means, :quantiles)
  ModelForecast = Record.define(*Forecast.members, *Score.members)
  Sample = Record.define(:values, :states)
  Fit = Record.mirror(Native::MarkovFitReport, :model, :report, :candidates)
end
