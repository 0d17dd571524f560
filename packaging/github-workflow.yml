# This belongs in .github/workflows/umguard.yml. Set two repository variables:
# UMGUARD_REPOSITORY, the git URL of umguard, and UMGUARD_REF, a tag or branch.
name: umguard

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - name: Fetch umguard
        id: fetch
        env:
          REPOSITORY: ${{ vars.UMGUARD_REPOSITORY }}
          REF: ${{ vars.UMGUARD_REF }}
        run: |
          git clone --depth 1 --branch "$REF" "$REPOSITORY" "$RUNNER_TEMP/umguard"
          echo "commit=$(git -C "$RUNNER_TEMP/umguard" rev-parse HEAD)" >> "$GITHUB_OUTPUT"

      # actions/cache alone would save nothing in a job that has findings.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: ~/umguard
          key: umguard-package-${{ runner.arch }}-${{ steps.fetch.outputs.commit }}

      - uses: mamba-org/setup-micromamba@v2
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          init-shell: none

      # The archive needs no LLVM, so later runs install nothing.
      - name: Package umguard
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          "$RUNNER_TEMP/umguard/scripts/package"
          mkdir ~/umguard
          tar -xf "$RUNNER_TEMP"/umguard/build-package/packages/*.tar.gz \
            -C ~/umguard --strip-components=1

      - uses: actions/cache/save@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/umguard
          key: ${{ steps.cache.outputs.cache-primary-key }}

      # To check with a compile database, configure your project here and pass
      # it with -p. Without one, give include paths in .umguard.yaml.
      - name: Check
        run: |
          ~/umguard/bin/umguard check --fail-on-incomplete --format=sarif -o umguard.sarif

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('umguard.sarif') != '' }}
        with:
          sarif_file: umguard.sarif
