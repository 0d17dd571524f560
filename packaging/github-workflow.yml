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

      - name: Fetch umguard and the packages that it needs
        id: fetch
        env:
          REPOSITORY: ${{ vars.UMGUARD_REPOSITORY }}
          REF: ${{ vars.UMGUARD_REF }}
        run: |
          git clone --depth 1 --branch "$REF" "$REPOSITORY" "$RUNNER_TEMP/umguard"
          "$RUNNER_TEMP/umguard/scripts/install-packages"
          echo "commit=$(git -C "$RUNNER_TEMP/umguard" rev-parse HEAD)" >> "$GITHUB_OUTPUT"

      # actions/cache alone would save nothing in a job that has findings.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: ~/umguard
          key: umguard-${{ runner.arch }}-${{ steps.fetch.outputs.commit }}

      - name: Build umguard
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          "$RUNNER_TEMP/umguard/scripts/build"
          cmake --install "$RUNNER_TEMP/umguard/build" --prefix ~/umguard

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
