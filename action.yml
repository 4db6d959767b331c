name: ralphproof
description: Proves a pull request. Its checks pass, and every test that passed before still runs and passes. Given the task, a reviewer tries each requirement too.
branding:
  icon: check-circle
  color: green

inputs:
  verify:
    description: Commands that must pass beside the project's own checks, one a line.
    default: ""
  base:
    description: What to compare with. By default, where the pull request left its base branch.
    default: ""
  static:
    description: With true, the change is only read, and none of its code is run.
    default: "false"
  fail-on-questions:
    description: With false, findings that a person must judge are shown, and do not fail the job.
    default: "true"
  working-directory:
    description: The project's folder in the repository.
    default: .
  task:
    description: What the change was to do. A reviewer then holds the change against that. For a pull request's own words, use task-from-pull-request.
    default: ""
  task-file:
    description: A file with the task. A relative path is read from the base, so that the change cannot rewrite its task.
    default: ""
  task-from-pull-request:
    description: With true, the task is the pull request's title and description.
    default: "false"
  issue:
    description: The number or address of an issue with the task. It needs GH_TOKEN in the step's env.
    default: ""
  runtime:
    description: The reviewer's agent, which must be installed. opencode, codex, claude, or an ACP agent.
    default: ""
  agent-command:
    description: The command that starts the agent, for the runtime acp.
    default: ""
  model:
    description: The reviewer's model.
    default: ""
  max-cost:
    description: The review's budget in dollars.
    default: ""
  max-tokens:
    description: The review's budget in tokens.
    default: ""
  max-time:
    description: The review's budget in time, such as 15m.
    default: ""
  trust-forks:
    description: With true, code that may come from a fork is run beside the reviewer's key, which it can then steal.
    default: "false"

outputs:
  verdict:
    description: proven, failing, refused, questions or unchecked.
    value: ${{ steps.prove.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Build ralphproof
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ ! -f dist/bin.cjs ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi

    - name: Find the base
      id: base
      shell: bash
      env:
        GIVEN: ${{ inputs.base }}
        BRANCH: ${{ github.base_ref }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: |
        # A checkout has one commit unless it was asked for more.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
        fi
        base=$GIVEN
        if [ -z "$base" ] && [ -n "$BRANCH" ]; then
          base=$(git merge-base "refs/remotes/origin/$BRANCH" HEAD)
        elif [ -z "$base" ] && git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          base=$BEFORE
        fi
        echo "commit=$base" >>"$GITHUB_OUTPUT"

    # Nothing that a pull request says passes through an expression, or is read by a shell.
    - name: Read the task
      id: task
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.base.outputs.commit }}
        TASK: ${{ inputs.task }}
        TASK_FILE: ${{ inputs.task-file }}
        FROM_PULL_REQUEST: ${{ inputs.task-from-pull-request }}
        ISSUE: ${{ inputs.issue }}
        STATIC: ${{ inputs.static }}
        TRUST_FORKS: ${{ inputs.trust-forks }}
        HEAD_REPOSITORY_ID: ${{ github.event.pull_request.head.repo.id }}
      run: |
        refuse() {
          echo "::error title=ralphproof::$1"
          exit 2
        }
        if [ "$FROM_PULL_REQUEST" != true ]; then FROM_PULL_REQUEST=""; fi
        sources=${TASK:+x}${TASK_FILE:+x}${FROM_PULL_REQUEST:+x}
        if [ -z "$sources$ISSUE" ]; then exit 0; fi
        if [ "${#sources}" -gt 1 ]; then refuse "Give only one of task, task-file and task-from-pull-request."; fi

        # The checks run as the same user as the reviewer, so hostile ones could get at its key.
        case $GITHUB_EVENT_NAME in
          push | merge_group | schedule | workflow_dispatch) is_own=true ;;
          pull_request*) is_own=$([ "${HEAD_REPOSITORY_ID:-none}" = "$GITHUB_REPOSITORY_ID" ] && echo true || echo false) ;;
          *) is_own=false ;;
        esac
        if [ "$is_own" != true ] && [ "$STATIC" != true ] && [ "$TRUST_FORKS" != true ]; then
          refuse "This code may come from a fork, and its checks could steal the reviewer's key. Give it no task, or set static to true."
        fi

        if [ -z "$sources" ]; then exit 0; fi
        file=$(mktemp "$RUNNER_TEMP/ralphproof-task.XXXXXX")
        if [ -n "$TASK" ]; then
          printf %s "$TASK" >"$file"
        elif [ -n "$FROM_PULL_REQUEST" ]; then
          # Nobody who reads the description on GitHub sees its comments, so the reviewer must not either.
          node -e '
            const { title, body } = JSON.parse(fs.readFileSync(process.env.GITHUB_EVENT_PATH)).pull_request ?? {};
            if (title === undefined) process.exit(1);
            console.log([title, body ?? ""].join("\n\n").replace(/<!--[^]*?-->|[\u{e0000}-\u{e007f}]/gu, ""));
          ' >"$file" || refuse "task-from-pull-request needs an event with a pull request. Give task instead."
        elif [[ $TASK_FILE == /* ]]; then
          cat "$TASK_FILE" >"$file" || refuse "task-file cannot be read. Check the path."
        else
          git cat-file blob "${BASE:-HEAD}:./$TASK_FILE" >"$file" ||
            refuse "task-file is not in the base commit. Commit it there first, or give an absolute path."
        fi
        echo "file=$file" >>"$GITHUB_OUTPUT"

    - name: Prove
      id: prove
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.base.outputs.commit }}
        VERIFY: ${{ inputs.verify }}
        STATIC: ${{ inputs.static }}
        FAIL_ON_QUESTIONS: ${{ inputs.fail-on-questions }}
        REVIEW_TASK_FILE: ${{ steps.task.outputs.file }}
        REVIEW_ISSUE: ${{ inputs.issue }}
        REVIEW_RUNTIME: ${{ inputs.runtime }}
        REVIEW_AGENT_COMMAND: ${{ inputs.agent-command }}
        REVIEW_MODEL: ${{ inputs.model }}
        REVIEW_MAX_COST: ${{ inputs.max-cost }}
        REVIEW_MAX_TOKENS: ${{ inputs.max-tokens }}
        REVIEW_MAX_TIME: ${{ inputs.max-time }}
      run: |
        flags=(--github)
        if [ -n "$BASE" ]; then flags+=("--base=$BASE"); fi
        if [ "$STATIC" = true ]; then flags+=(--static); fi
        while read -r command; do
          if [ -n "$command" ]; then flags+=("--verify=$command"); fi
        done <<<"$VERIFY"
        add() { if [ -n "$2" ]; then flags+=("$1=$2"); fi; }
        if [ -n "$REVIEW_TASK_FILE$REVIEW_ISSUE" ]; then
          add --prompt-file "$REVIEW_TASK_FILE"
          add --issue "$REVIEW_ISSUE"
          add --runtime "$REVIEW_RUNTIME"
          add --agent-command "$REVIEW_AGENT_COMMAND"
          add --model "$REVIEW_MODEL"
          add --max-cost "$REVIEW_MAX_COST"
          add --max-tokens "$REVIEW_MAX_TOKENS"
          add --max-time "$REVIEW_MAX_TIME"
        elif [ -n "$REVIEW_RUNTIME$REVIEW_MODEL" ]; then
          echo "::notice title=ralphproof::No task was given, so there is no review."
        fi
        code=0
        node "$GITHUB_ACTION_PATH/dist/bin.cjs" prove "${flags[@]}" || code=$?
        if [ "$code" = 4 ] && [ "$FAIL_ON_QUESTIONS" = false ] && [ "$(tail -n 1 "$GITHUB_OUTPUT")" = verdict=questions ]; then
          code=0
        fi
        exit "$code"
