# Checks every change to the jobs, with no secrets and no cost.
# Set the repository variable RUNNER_ARCHIVE_URL to where you keep the runner's linux_amd64 archive.
name: jobs

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the runner
        shell: bash
        env:
          ARCHIVE_URL: ${{ vars.RUNNER_ARCHIVE_URL }}
        run: |
          mkdir "$RUNNER_TEMP/bin"
          curl -fsSL "${ARCHIVE_URL:?set the repository variable RUNNER_ARCHIVE_URL}" | tar -xz -C "$RUNNER_TEMP/bin" runner
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: runner --jobs jobs.d validate --strict --format github
      - run: runner --jobs jobs.d test
