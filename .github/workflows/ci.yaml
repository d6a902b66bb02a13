name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        # The tests that restart one part of the control plane need the local one.
        cluster: [local, k3s]
    env:
      PVCSYNC_CLUSTER: ${{ matrix.cluster }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Some tests upgrade from earlier releases.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - name: Put the runner's conda on PATH
        run: echo "$CONDA/condabin" >> "$GITHUB_PATH"
      - name: Allow user namespaces, in which the tests run the image and Argo CD
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.cluster }}
          path: e2e/target/logs
