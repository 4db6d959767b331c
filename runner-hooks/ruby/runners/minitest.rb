# Minitest. Every result passes through the reporter that holds the others.
require_relative "../recording"

module Ralphproof
  module MinitestRunner
    def run(*)
      Record.around("minitest") { super }
    end
  end

  module MinitestReporter
    def record(result)
      Record.current&.test do
        {
          file: File.expand_path(result.source_location.first),
          # The name of a spec begins with its position.
          titles: [result.klass, result.name.sub(/\Atest_\d{4}_/, "")],
          outcome: result.skipped? ? "skipped" : (result.passed? ? "passed" : "failed"),
          message: result.skipped? ? nil : result.failure&.message
        }
      end
      super
    rescue Interrupt
      # This is how Rails and other plugins stop at the first failure.
      Record.current&.write(event: "stopped")
      raise
    end
  end

  ::Minitest.singleton_class.prepend(MinitestRunner)
  ::Minitest::CompositeReporter.prepend(MinitestReporter)
end
