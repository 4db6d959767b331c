name: ralphproof
description: Proves a pull request. Its checks pass, and every test that passed before still runs and passes.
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

    - name: Prove
      id: prove
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.base.outputs.commit }}
        VERIFY: ${{ inputs.verify }}
        STATIC: ${{ inputs.static }}
        FAIL_ON_QUESTIONS: ${{ inputs.fail-on-questions }}
      run: |
        flags=(--github)
        if [ -n "$BASE" ]; then flags+=("--base=$BASE"); fi
        if [ "$STATIC" = true ]; then flags+=(--static); fi
        while read -r command; do
          if [ -n "$command" ]; then flags+=("--verify=$command"); fi
        done <<<"$VERIFY"
        code=0
        node "$GITHUB_ACTION_PATH/dist/bin.cjs" prove "${flags[@]}" || code=$?
        if [ "$code" = 4 ] && [ "$FAIL_ON_QUESTIONS" = false ] && [ "$(tail -n 1 "$GITHUB_OUTPUT")" = verdict=questions ]; then
          code=0
        fi
        exit "$code"
