# RSpec. A `--format` flag would replace the user's formatter, so the hook listens to the reporter itself.
require_relative "../recording"

module Ralphproof
  module RSpecRunner
    def run(*)
      Record.around("rspec") { super }
    end
  end

  module RSpecReporter
    OUTCOMES = { passed: "passed", failed: "failed" }.freeze

    def start(count, *)
      @ralphproof_planned = count
      super
    end

    def stop
      Record.current&.write(event: "stopped") if failed_examples.any? && examples.size < @ralphproof_planned.to_i
      super
    end

    def example_finished(example)
      Record.current&.test do
        result = example.execution_result
        groups = example.example_group.parent_groups.reverse
        # An example without a title is named after its expectation, which changes with the code.
        is_untitled = example.metadata[:description_args].empty?
        {
          file: groups.first.metadata[:absolute_file_path],
          titles: groups.map(&:description) + (is_untitled ? [] : [example.description]),
          variant: is_untitled ? example.metadata[:scoped_id] : nil,
          outcome: ::RSpec.configuration.dry_run? ? "skipped" : OUTCOMES.fetch(result.status, "skipped"),
          message: result.exception&.message
        }
      end
      super
    end

    def notify_non_example_exception(error, context)
      Record.current&.test { { titles: [], outcome: "failed", message: "#{context} #{error.message}" } }
      super
    end
  end

  ::RSpec::Core::Runner.prepend(RSpecRunner)
  ::RSpec::Core::Reporter.prepend(RSpecReporter)
end
