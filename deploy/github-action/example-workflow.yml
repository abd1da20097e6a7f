# Copy to .github/workflows/teamlore.yml. Replace OWNER/teamlore@COMMIT with your copy of Teamlore.
name: Teamlore

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

# Two runs at once could each add a comment. A group keeps only one waiting run, so each
# comment has its own.
concurrency:
  group: teamlore-${{ github.event.comment.id || github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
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

  remember:
    if: startsWith(github.event.comment.body, '/teamlore remember')
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
      - uses: OWNER/teamlore/deploy/github-action@COMMIT
        with:
          url: ${{ vars.TEAMLORE_URL }}
          write-token: ${{ secrets.TEAMLORE_WRITE_TOKEN }}
