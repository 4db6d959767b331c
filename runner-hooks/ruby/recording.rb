# Writes the events that src/proof/runners/events.ts reads. No library is required here: loading one ahead of Bundler
# can fix it at another version than the project's.
module Ralphproof
  class Record
    MARK = "RALPHPROOF_INSIDE".freeze
    MESSAGE_LIMIT = 2000

    class << self
      # The record of the run in progress.
      attr_reader :current
      attr_reader :has_run

      # Runs a runner's main method. One that starts within a test is part of that test, and is not listed.
      def around(runner)
        outer, @current = @current, nil
        return yield unless ENV[MARK].to_s.empty?

        record = @current = new(runner)
        @has_run = true
        ENV[MARK] = "#{runner}:#{Process.pid}"
        record.write(event: "start")
        begin
          yield
        rescue SystemExit => e
          message = "The process exited with 0 before its tests had run."
          record.write(event: "irregular", kind: "ended-early", message: message) if e.success?
          raise
        ensure
          record.write(event: "end", listed: true)
          ENV.delete(MARK)
        end
      ensure
        @current = outer
      end
    end

    def initialize(runner)
      @pid = Process.pid
      @path = "#{ENV["RALPHPROOF_LEDGER"]}/records/#{runner}.#{@pid}.jsonl"
    end

    # The block gives the test's fields. An error in it never reaches the runner.
    def test
      fields = yield
      write(fields.merge(event: "test", message: fields[:message] && fields[:message][0, MESSAGE_LIMIT]))
    rescue StandardError
      nil
    end

    def write(event)
      # A forked worker's results reach us through its parent.
      File.open(@path, "a") { |file| file.write("#{json(event)}\n") } if Process.pid == @pid
    rescue StandardError
      nil
    end

    private

    def json(value)
      case value
      when Hash then "{#{value.reject { |_, item| item.nil? }.map { |key, item| "#{json(key)}:#{json(item)}" }.join(",")}}"
      when Array then "[#{value.map { |item| json(item) }.join(",")}]"
      when true, false then value.to_s
      else "\"#{value.to_s.dup.force_encoding("UTF-8").scrub.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) }}\""
      end
    end
  end
end
