- id: teamlore
  name: Teamlore
  description: Stops a commit that breaks the team's rules, or repeats a reverted change.
  entry: teamlore check --staged --fail-on any --pass-if-unreachable
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
