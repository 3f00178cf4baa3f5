# Copy to .github/workflows/. The runner needs gpurepro on its PATH, and the repository a
# nightly.toml whose history lies outside the checkout, which each run cleans:
#   history = "~/gpurepro-nightly/history.db"
name: gpurepro nightly

# Never on pull_request: a stranger's code would run on your own machine.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: gpurepro-nightly

jobs:
  nightly:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 480
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # With --device, a GPU that has gone fails the job.
      - name: Run the matrix
        run: |
          report=$HOME/gpurepro-nightly/report
          echo "REPORT=$report" >>"$GITHUB_ENV"
          rm -f "$report"/{summary.md,junit.xml,index.html}
          gpurepro nightly nightly.toml -o "$report" --device gpu

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat "$REPORT/summary.md" >>"$GITHUB_STEP_SUMMARY"

      # The case folders beside the bundles hold unscrubbed paths and source, and stay on the runner.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: |
            ${{ env.REPORT }}/index.html
            ${{ env.REPORT }}/junit.xml
            ${{ env.REPORT }}/failures/*/*/repro.zip
