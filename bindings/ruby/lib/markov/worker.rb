# frozen_string_literal: true

module Markov
  # Runs one long C call on a thread of its own, while the caller waits in Ruby and runs the
  # callbacks. Whatever ends that wait (an exception, `break`, a signal handler, Timeout,
  # Thread#kill) then unwinds only Ruby frames, and cancels the call on its way out.
  class Worker
    RELAY = FFI::Function.new(:int32, %i[pointer pointer]) do |_flag, progress|
      current.report(Record.read(Progress, Native::MarkovProgress.new(progress)))
    end

    # With no block, the callback need only say whether the flag in user_data is set. C's atoi does
    # that without waiting for the VM lock, which a busy thread holds for 100 ms at a time.
    READ_FLAG = FFI::DynamicLibrary.open(FFI::Library::LIBC, FFI::DynamicLibrary::RTLD_LAZY)
                                   .find_function('atoi')
                                   .then { FFI::Function.new(:int32, %i[pointer pointer], _1) }

    # That of the C call on this thread.
    def self.current = Thread.current[:markov_worker]

    # What the call's other callbacks belong to.
    attr_reader :subject

    def initialize(block, subject)
      @block = block
      @subject = subject
      @flag = FFI::MemoryPointer.from_string('0')
      @events = Queue.new
      @lock = Mutex.new
      @answered = ConditionVariable.new
    end

    # The fields of an options struct that connect it to this worker.
    def options = { progress: @block ? RELAY : READ_FLAG, user_data: @flag }

    def run(&job)
      # The new thread inherits the mask, so nothing is ever raised inside the C call.
      Thread.handle_interrupt(Object => :never) { @thread = Thread.new { work(job) } }
      while (event = @events.pop)
        event.call
        answer { @waiting = false }
      end
      @thread.value
    ensure
      Thread.handle_interrupt(Object => :never) { stop }
    end

    def report(progress) = ask(@block, progress)

    # As #relay, for a callable that may give :stop. That reply then stands for the whole call.
    def ask(callable, news)
      reply = relay { @stopped = true if callable.call(news) == :stop }
      @stopped && reply == Native::MARKOV_REPLY_CONTINUE ? Native::MARKOV_REPLY_STOP : reply
    end

    # On the worker's thread: waits until the caller's has run the block, and gives a markov_reply.
    # The wait also ends at exit, in case the block left by a Fiber that is never resumed.
    def relay(&event)
      @lock.synchronize do
        @waiting = true
        @events << event
        @answered.wait(@lock, 0.1) while @waiting && !cancelled?
      end
      cancelled? ? Native::MARKOV_REPLY_CANCEL : Native::MARKOV_REPLY_CONTINUE
    end

    private

    def cancelled? = @flag.read_string == '1' || Thread.pending_interrupt?

    def work(job)
      Thread.current.report_on_exception = false
      Thread.current[:markov_worker] = self
      job.call
    ensure
      @events.close
    end

    def answer
      @lock.synchronize do
        yield
        @answered.signal
      end
    end

    def stop
      answer { @flag.put_bytes(0, '1') }
      @thread&.join
    end
  end
  private_constant :Worker
end
