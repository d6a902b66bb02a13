name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The tests that restart one part of the control plane need the local one.
        cluster: [k3s, local]
    env:
      PVCSYNC_CLUSTER: ${{ matrix.cluster }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - name: Put the runner's conda on PATH
        run: echo "$CONDA/condabin" >> "$GITHUB_PATH"
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.cluster }}
          path: e2e/target/logs
