name: Teamlore
description: Checks a pull request against the team's decisions, imports them when they are merged, and saves notes from comments.

inputs:
  url:
    description: The Teamlore server. The runner must be able to reach it.
  token:
    description: A reader's token, for the check. Without it the check is skipped.
  write-token:
    description: A writer's token, for the import and for `/teamlore remember`. Without it they are skipped.
  docs:
    description: The folders of decision records to import, one on each line.
  namespace:
    description: By default, the repository's, as its base branch names it.
  links-only:
    description: Publish links to memories and none of their text. By default, true unless the repository is private.
  fail-on:
    description: The blocking findings that fail the step, which are `rule`, `dead_end` or `any`.
  fail-if-unreachable:
    description: Fail the step when the server is away. By default, true if `fail-on` is set.
  sarif-file:
    description: Where to write the findings as SARIF.
  github-token:
    description: Posts the comment, and asks whether a commenter has write access. Leave it empty for no comment.
    default: ${{ github.token }}
  comment-author:
    description: Only for the token of a GitHub App of your own, its login, such as `my-app[bot]`.

outputs:
  findings:
    description: How many findings there are. Empty if the check was skipped.
    value: ${{ steps.teamlore.outputs.findings }}
  sarif-file:
    description: The SARIF file, if one was written.
    value: ${{ steps.teamlore.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # With -I, Python imports nothing from the checkout that is being checked.
    # On a self-hosted Linux runner, it finds libpython only through LD_LIBRARY_PATH.
    - name: Install teamlore-client
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        VENV: ${{ runner.temp }}/teamlore
        SCRIPTS: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
      run: |
        export LD_LIBRARY_PATH="${BASE_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$BASE_PYTHON" -I -m venv "$VENV"
        "$VENV/$SCRIPTS/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/../../constraints.txt" "$GITHUB_ACTION_PATH/../../client"

    - id: teamlore
      name: Run Teamlore
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHON: ${{ runner.temp }}/teamlore/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python
        INPUT_URL: ${{ inputs.url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WRITE_TOKEN: ${{ inputs.write-token }}
        INPUT_DOCS: ${{ inputs.docs }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_LINKS_ONLY: ${{ inputs.links-only }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_IF_UNREACHABLE: ${{ inputs.fail-if-unreachable }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
      run: |
        export LD_LIBRARY_PATH="${BASE_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -X utf8 -m teamlore.cli.check.action
