# On a tag such as v0.5.0, publishes to the registry that the repository variable REGISTRY names.
# The secrets REGISTRY_USER and REGISTRY_TOKEN log in to it; GitHub's own registry needs neither.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
  packages: write
jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - name: Check the tag and the registry
        run: |
          grep -qxF "appVersion: ${GITHUB_REF_NAME#v}" controller/deploy/chart/Chart.yaml ||
            { echo "::error::The tag must be v and the chart's appVersion."; exit 1; }
          [[ $REGISTRY ]] || { echo "::error::Set the repository variable REGISTRY."; exit 1; }
      - name: Test
        run: PATH=$PATH:$CONDA/condabin mvn --batch-mode --no-transfer-progress verify
      - name: Log in
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN || github.token }}
        run: docker login "${REGISTRY%%/*}" --username "$REGISTRY_USER" --password-stdin <<< "$REGISTRY_TOKEN"
      - run: controller/deploy/publish "$REGISTRY" -Djib.from.platforms=linux/amd64,linux/arm64
      - name: Attach install.yaml, the jar and the SBOM
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes controller/target/release/*
