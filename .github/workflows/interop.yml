# Runs the SDK against real brokers and BabelQueue's suite, and publishes the results.
name: interop

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: interop

jobs:
  interop:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    steps:
      - name: Install what the other steps need
        run: apt-get update && apt-get install --yes bzip2 ca-certificates curl git procps python3
      - uses: actions/checkout@v4
      # RabbitMQ 4 comes from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: scripts/conformance sdk
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: interop
          path: |
            build/conformance/results
            build/conformance/runs/*/suite.*
      - name: Publish the results on the branch interop-results
        if: always() && hashFiles('build/conformance/results/badge.json') != ''
        shell: bash
        run: |
          git config --global --add safe.directory "$PWD"
          git switch --orphan interop-results
          cp build/conformance/results/*.json .
          git add -- *.json
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --message "Results of run $GITHUB_RUN_ID"
          git push --force origin interop-results
