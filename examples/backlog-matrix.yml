# Builds each story of prd.json that waits for no other in a job of its own. It then merges what passed, proves the
# whole, and opens a pull request. Run it again after the merge, for the stories that waited.
#
# Copy this file to .github/workflows/. Fill in the four variables, give your provider's key as the secret
# MODEL_API_KEY, and allow Actions to create pull requests in the repository's settings.
name: Backlog

on: workflow_dispatch

permissions:
  contents: read

env:
  # Where npm gets ralphproof: its git URL, or a tarball's.
  RALPHPROOF: ""
  MODEL: anthropic/claude-sonnet-4-5
  # These two ready the project, and check it.
  SETUP: npm ci
  VERIFY: npm test

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      stories: ${{ steps.list.outputs.stories }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install
        run: npm install --global "${RALPHPROOF:?Fill it in above}"
      - name: List the stories that can start
        id: list
        # A matrix takes at most 256 jobs.
        run: |
          stories=$(ralph-loop stories status --json | node -p 'JSON.stringify(JSON.parse(fs.readFileSync(0)).ready.slice(0, 256))')
          echo "stories=$stories" >>"$GITHUB_OUTPUT"

  build:
    needs: plan
    if: needs.plan.outputs.stories != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        story: ${{ fromJSON(needs.plan.outputs.stories) }}
    steps:
      # The agent works here, so this job has no token that could write to the repository.
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install
        run: npm install --global "${RALPHPROOF:?Fill it in above}" opencode-ai
      - name: Build the story
        env:
          STORY: ${{ matrix.story }}
          ANTHROPIC_API_KEY: ${{ secrets.MODEL_API_KEY }}
        run: |
          bash -c "$SETUP"
          ralph-loop stories run --story="$STORY" --model "$MODEL" --verify "$VERIFY" --auto --max-time 1h --max-cost 5
          mkdir -p "$RUNNER_TEMP/story"
          git format-patch --stdout --binary "$GITHUB_SHA" >"$RUNNER_TEMP/story/change.patch"
          printf %s "$STORY" >"$RUNNER_TEMP/story/id"
      - name: Report
        if: ${{ !cancelled() }}
        run: ralph-loop report --markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: story-${{ strategy.job-index }}
          path: ${{ runner.temp }}/story

  prove:
    needs: build
    if: ${{ !cancelled() && needs.build.result != 'skipped' }}
    runs-on: ubuntu-latest
    outputs:
      verdict: ${{ steps.prove.outputs.verdict }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: story-*
          path: ${{ runner.temp }}/stories
      - name: Install
        run: npm install --global "${RALPHPROOF:?Fill it in above}"
      - name: Merge the stories that passed
        run: |
          git config user.name Ralph
          git config user.email ralph@localhost
          while read -r id; do
            patch=$(dirname "$id")/change.patch
            if [ ! -s "$patch" ] || git am --3way --keep-cr "$patch"; then
              ralph-loop stories edit --passes -- "$(cat "$id")"
            else
              git am --abort
              echo "A story conflicts with an earlier one, and is left for the next run." >>"$GITHUB_STEP_SUMMARY"
            fi
          done < <(find "$RUNNER_TEMP/stories" -name id | sort -V)
          if git diff --quiet prd.json; then
            echo "No story passed." >&2
            exit 1
          fi
          git commit --quiet --message "Mark the finished stories in prd.json" prd.json
          mkdir -p "$RUNNER_TEMP/merged"
          git bundle create "$RUNNER_TEMP/merged/commits.bundle" "$GITHUB_SHA..HEAD"
      - uses: actions/upload-artifact@v4
        with:
          name: merged
          path: ${{ runner.temp }}/merged
      - name: Prove the whole
        id: prove
        # Exit code 4 leaves it to a person, and makes the pull request a draft.
        run: |
          bash -c "$SETUP"
          ralph-loop prove --github --base "$GITHUB_SHA" --verify "$VERIFY" || [ $? = 4 ]

  # The one job that can write runs none of the agents' code.
  propose:
    needs: prove
    if: ${{ !cancelled() && needs.prove.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: merged
          path: ${{ runner.temp }}/merged
      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          VERDICT: ${{ needs.prove.outputs.verdict }}
        run: |
          branch=ralph/backlog-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
          git fetch --quiet "$RUNNER_TEMP/merged/commits.bundle" "HEAD:refs/heads/$branch"
          git push --quiet origin "$branch"
          flags=(--head "$branch" --base "$GITHUB_REF_NAME" --title "Stories from the backlog")
          if [ "$VERDICT" != proven ]; then flags+=(--draft); fi
          gh pr create "${flags[@]}" --body "Verdict: $VERDICT. Reports: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
