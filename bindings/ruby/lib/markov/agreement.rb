# frozen_string_literal: true

module Markov
  # What the ranks tell each other just before a collective C call, so that none enters it alone.
  # Each rank speaks once: it is ready, or it has failed.
  class Agreement
    STATUSES = ERRORS.invert.merge(
      NoMemoryError => Native::MARKOV_ERROR_OUT_OF_MEMORY,
      SystemCallError => Native::MARKOV_ERROR_IO,
      IOError => Native::MARKOV_ERROR_IO,
      StandardError => Native::MARKOV_ERROR_INVALID_ARGUMENT,
      Exception => Native::MARKOV_ERROR_CANCELLED
    ).freeze

    def initialize(executor)
      @executor = executor
    end

    # Tells the others of a failure if the block ends before #ready.
    def guard
      yield
    rescue Exception => e # rubocop:disable Lint/RescueException
      tell(STATUSES.find { |type, _| e.is_a?(type) }.last, message(e))
      raise
    ensure
      tell(Native::MARKOV_ERROR_CANCELLED, 'the call was abandoned')
    end

    # Returns the first failure of another rank, if any.
    def ready = tell(Native::MARKOV_OK, nil)

    private

    def message(error)
      text = error.message.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).delete("\0")
      error.is_a?(Error) ? text : "#{error.class}: #{text}"
    end

    def tell(status, message)
      return if @told

      @told = true
      Status.attempt(:markov_executor_agree, [@executor, status, message])
    end
  end
  private_constant :Agreement
end
