# Copy to .github/workflows/teamlore.yml. Replace OWNER/teamlore@COMMIT with your copy of Teamlore.
name: Teamlore

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

# Two runs at once could each add a comment.
concurrency:
  group: teamlore-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: OWNER/teamlore/deploy/github-action@COMMIT
        with:
          url: ${{ vars.TEAMLORE_URL }}
          token: ${{ secrets.TEAMLORE_READ_TOKEN }}

  import:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/teamlore/deploy/github-action@COMMIT
        with:
          url: ${{ vars.TEAMLORE_URL }}
          write-token: ${{ secrets.TEAMLORE_WRITE_TOKEN }}
          docs: docs/decisions
