# Copy to .github/workflows/cluster-auditor.yml, and fill in OWNER.
name: cluster-auditor
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write
  actions: read  # the SARIF upload needs it in a private repository

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/cluster-auditor@main
        with:
          # Empty on a push, which is then audited in full.
          diff-base: ${{ github.event.pull_request.base.sha }}
